package main

import (
	"slices"
	"sync"
	"time"

	"github.com/heddle/heddle/executor"
)

// A gate keeps the workers of a pool busy, so that tasks queue up behind them.
type gate struct {
	arrived sync.WaitGroup
	open    chan struct{}
}

// gateTask is the number of a task that waits at the gate.
const gateTask = -1

func newGate() *gate { return &gate{open: make(chan struct{})} }

// guard returns body, extended to gateTask.
func (g *gate) guard(body func(int)) func(int) {
	return func(i int) {
		if i != gateTask {
			body(i)
			return
		}
		g.arrived.Done()
		<-g.open
	}
}

// occupy returns when every worker waits at the gate.
func (g *gate) occupy(workers int, post func(int)) {
	for range workers {
		g.arrived.Add(1)
		post(gateTask)
		g.arrived.Wait()
	}
}

// standing is the workload that keeps depth tasks queued: each posts a further
// one as it starts, and then does work, if that is not nil.
func standing(depth int, work func()) func(*trial, pool) {
	return func(t *trial, open pool) {
		tasks, g, depth := newTally(t, t.ops), newGate(), min(depth, t.ops)
		finish := tasks.after(work)
		var post func(int)
		post = open(t, cores(), g.guard(func(i int) {
			if i+depth < t.ops {
				post(i + depth)
			}
			finish(i)
		}))
		g.occupy(cores(), post)
		t.time(func() {
			postRange(post, 0, depth)
			close(g.open)
			tasks.wait(t)
		})
	}
}

func isUrgent(i int) bool { return i%20 == 0 }

// urgentWait is the workload whose figure is the 99th percentile of the time
// from posting to starting an urgent task, behind 1000 tasks of 10 us.
func urgentWait() func(*trial, pool) {
	const depth = 1000
	load := standing(depth, compute(10*time.Microsecond))
	return func(t *trial, open pool) {
		t.ops = max(t.ops, 2*depth) // whatever the scale, some must meet the backlog
		epoch, posted, waited := time.Now(), make([]time.Duration, t.ops), make([]time.Duration, t.ops)
		load(t, func(t *trial, workers int, body func(int)) func(int) {
			post := open(t, workers, func(i int) {
				if isUrgent(i) {
					waited[i] = time.Since(epoch) - posted[i]
				}
				body(i)
			})
			return func(i int) {
				if isUrgent(i) {
					posted[i] = time.Since(epoch)
				}
				post(i)
			}
		})
		var waits []time.Duration
		for i := depth; i < t.ops; i++ { // the first ones waited for the gate
			if isUrgent(i) {
				waits = append(waits, waited[i])
			}
		}
		slices.Sort(waits)
		t.sample.ns = float64(waits[len(waits)*99/100])
	}
}

func urgentRow() row {
	entries := mainPools()
	entries[0].value = func(t *trial, workers int, body func(int)) func(int) {
		ex := newExecutor(t, workers, executor.Config{})
		normal, urgent := poster(t, ex, body), poster(t, ex, body, executor.WithPriority(executor.Highest))
		return func(i int) {
			if isUrgent(i) {
				urgent(i)
			} else {
				normal(i)
			}
		}
	}
	return row{"p99 wait of an urgent task", "task", 10_000, target{against: bestOther, ratio: 10}, enter(urgentWait(), entries...)}
}
