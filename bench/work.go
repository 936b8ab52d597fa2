package main

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// A tally is the proof that tasks 0 to n-1 ran. It also tells when the last
// one has, so that no library pays for a WaitGroup or for its own shutdown.
type tally struct {
	want int64
	done chan struct{}
	_    [128]byte // keeps sum's cache line to itself
	sum  atomic.Int64
	_    [128]byte
}

// newTally expects n tasks. Make it before the pool: it is checked again after
// the pool has stopped, which catches a task that ran twice.
func newTally(t *trial, n int) *tally {
	y := &tally{want: int64(triangle(n)), done: make(chan struct{})}
	t.cleanup(func() { y.verify(t) })
	return y
}

// triangle is the sum of 1 to n.
func triangle(n int) int { return n * (n + 1) / 2 }

// mark is the tiny task: one atomic add.
func (y *tally) mark(i int) {
	if y.sum.Add(int64(i)+1) == y.want {
		close(y.done)
	}
}

// after returns a task that calls work, unless that is nil, and then marks.
func (y *tally) after(work func()) func(int) {
	if work == nil {
		return y.mark
	}
	return func(i int) {
		work()
		y.mark(i)
	}
}

func (y *tally) wait(t *trial) {
	select {
	case <-y.done:
	case <-time.After(t.patience):
	}
	y.verify(t)
}

func (y *tally) verify(t *trial) { t.expect("the checksum", int(y.sum.Load()), int(y.want)) }

// burn computes for a time in proportion to steps, and touches no memory.
//
//go:noinline
func burn(x uint64, steps int) uint64 {
	for range steps {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	return x
}

// compute returns work that keeps a core busy for about d. It counts steps and
// reads no clock, so a task that loses its core still has all its work to do.
func compute(d time.Duration) func() {
	const probe = 100_000
	fastest := time.Duration(math.MaxInt64)
	for range 100 {
		start := time.Now()
		_ = burn(1, probe)
		fastest = min(fastest, time.Since(start))
	}
	steps := int(d * probe / max(fastest, 1))
	return func() { _ = burn(1, steps) }
}

func sleep(d time.Duration) func() { return func() { time.Sleep(d) } }

func cores() int { return runtime.GOMAXPROCS(0) }

// split calls fn on each of several equal parts of [0, n) at the same time.
func split(n, parts int, fn func(lo, hi int)) {
	var wg sync.WaitGroup
	for p := 1; p < parts; p++ {
		wg.Go(func() { fn(p*n/parts, (p+1)*n/parts) })
	}
	fn(0, n/parts)
	wg.Wait()
}
