package main

import (
	"runtime/debug"
	"time"

	"github.com/heddle/heddle/executor"
)

// stream is the workload in which producers post tasks as fast as they can.
// A task does work, if that is not nil, and one atomic add.
func stream(producers, workers int, work func()) func(*trial, pool) {
	return func(t *trial, open pool) {
		tasks := newTally(t, t.ops)
		post := open(t, workers, tasks.after(work))
		t.time(func() {
			split(t.ops, producers, func(lo, hi int) { postRange(post, lo, hi) })
			tasks.wait(t)
		})
	}
}

func postRange(post func(int), lo, hi int) {
	for i := lo; i < hi; i++ {
		post(i)
	}
}

func postRows() []row {
	twice := target{against: bestLibrary, ratio: 2}
	return []row{
		{"Post, 1 producer, 2 workers", "task", 100_000, twice, enter(stream(1, 2, nil), allPools()...)},
		{"Post, 8 producers, 2 workers", "task", 100_000, twice, enter(stream(8, 2, nil), allPools()...)},
		{"Post, 1 producer, 64 workers", "task", 100_000, twice, enter(stream(1, 64, nil), allPools()...)},
	}
}

func longTaskRows() []row {
	return []row{
		{
			"1 us tasks", "task", 30_000, target{against: perCore(serialName), ratio: within(10)},
			enter(stream(1, cores(), compute(time.Microsecond)), append(allPools(), serialEntry())...),
		},
		{
			"1 ms sleeps, 1000 workers", "task", 20_000, target{against: bestLibrary, ratio: 1},
			enter(stream(1, 1000, sleep(time.Millisecond)), allPools()...),
		},
	}
}

// idleRow compares CPU time, not wall time. Even a process that only sleeps
// uses some, so "none" means within a thousandth of a core of that.
func idleRow() row {
	const noPool, allowance = "no pool", float64(time.Millisecond) / 1000
	floor := func(o outcome) (string, float64, bool) {
		s, ok := o.named(noPool)
		return noPool + " + 0.1% of a core", s.ns + allowance, ok
	}
	return row{"idle, CPU time", "ms", 200, target{against: floor, ratio: 1}, enter(idle,
		entry[pool]{heddleName, "", ours, heddlePool(executor.Config{})},
		entry[pool]{noPool, "", part, serialEntry().value},
	)}
}

func idle(t *trial, open pool) {
	const burst = 10_000
	tasks := newTally(t, burst)
	postRange(open(t, cores(), tasks.mark), 0, burst)
	tasks.wait(t)
	debug.FreeOSMemory() // or the runtime would do it during the sleep
	t.time(sleep(time.Duration(t.ops) * time.Millisecond))
	t.sample.ns = t.sample.cpu
}
