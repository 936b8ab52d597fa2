package main

import (
	"context"
	"sync"

	"github.com/alitto/pond/v2"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

// A futurePool keeps up to slots futures. submit puts one, for a fresh closure
// that returns body(i), into a slot, and get waits for the one in a slot.
type futurePool func(t *trial, slots int, body func(int) int) (submit func(slot, i int), get func(slot int) int)

// batches is the workload that submits inFlight tasks, gets each result, and
// starts over.
func batches(inFlight int) func(*trial, futurePool) {
	return func(t *trial, open futurePool) {
		tasks := newTally(t, t.ops)
		submit, get := open(t, inFlight, func(i int) int { tasks.mark(i); return i })
		t.time(func() {
			for first := 0; first < t.ops; first += inFlight {
				size := min(inFlight, t.ops-first)
				for slot := range size {
					submit(slot, first+slot)
				}
				for slot := range size {
					t.expect("a result", get(slot), first+slot)
				}
			}
		})
	}
}

// clients is the workload of a server: each of count goroutines submits a task,
// gets its result, and starts over.
func clients(count int) func(*trial, futurePool) {
	return func(t *trial, open futurePool) {
		tasks := newTally(t, t.ops)
		submit, get := open(t, count, func(i int) int { tasks.mark(i); return i })
		t.time(func() {
			var all sync.WaitGroup
			for slot := range count {
				all.Go(func() {
					for i := slot; i < t.ops; i += count {
						submit(slot, i)
						t.expect("a result", get(slot), i)
					}
				})
			}
			all.Wait()
		})
	}
}

func allFutures() []entry[futurePool] {
	return append([]entry[futurePool]{{heddleName, "", ours, heddleFutures}}, otherFutures()...)
}

func futureRows() []row {
	entries := allFutures()
	return []row{
		{"Submit and Get, 1000 in flight", "task", 50_000, target{bestLibrary, 3, 2}, enter(batches(1000), entries...)},
		{"Submit then Get, one at a time", "task", 30_000, target{against: bestLibrary, ratio: 2}, enter(batches(1), entries...)},
	}
}

// otherFutures has pond alone of the libraries, as no other has futures.
func otherFutures() []entry[futurePool] {
	return []entry[futurePool]{
		{"pond", "unbounded", library, pondFutures()},
		{"pond", "unbounded, no recovery", library, pondFutures(pond.WithoutPanicRecovery())},
		{"pond", "queue of 256", library, pondFutures(pond.WithQueueSize(256))},
		{"goroutine and channel", "no limit", plain, channelFutures},
	}
}

func heddleFutures(t *trial, slots int, body func(int) int) (func(int, int), func(int) int) {
	ex, futures := newExecutor(t, cores(), executor.Config{}), make([]*result.Future[int], slots)
	submit := func(slot, i int) {
		futures[slot] = executor.Submit(t.ctx, ex, func(context.Context) (int, error) { return body(i), nil })
	}
	return submit, func(slot int) int { return t.value(futures[slot].Get(t.ctx)) }
}

func pondFutures(opts ...pond.Option) futurePool {
	return func(t *trial, slots int, body func(int) int) (func(int, int), func(int) int) {
		p, futures := pond.NewResultPool[int](cores(), opts...), make([]pond.ResultTask[int], slots)
		t.cleanup(p.StopAndWait)
		submit := func(slot, i int) { futures[slot] = p.Submit(func() int { return body(i) }) }
		return submit, func(slot int) int { return t.value(futures[slot].Wait()) }
	}
}

func channelFutures(_ *trial, slots int, body func(int) int) (func(int, int), func(int) int) {
	futures := make([]chan int, slots)
	submit := func(slot, i int) {
		future := make(chan int, 1)
		futures[slot] = future
		go func() { future <- body(i) }()
	}
	return submit, func(slot int) int { return <-futures[slot] }
}
