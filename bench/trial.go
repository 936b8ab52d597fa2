package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"
)

// A trial is one timed run of one contender.
type trial struct {
	ctx context.Context
	ops int
	// patience is how long to wait for tasks before calling them lost.
	patience time.Duration

	timed    bool
	sample   sample
	cleanups []func()

	mu  sync.Mutex
	err error
}

// A sample holds the costs of one operation.
type sample struct {
	// ns is what is compared: wall time, unless the workload replaces it.
	ns, cpu, allocs float64
}

// runTrial runs c once, and fails if it did not do its work.
func runTrial(c contender, kind contextKind, ops int, patience time.Duration) (sample, error) {
	ctx, cancel := kind.open()
	defer cancel()
	t := &trial{ctx: ctx, ops: ops, patience: patience}
	c.run(t)
	for _, cleanup := range slices.Backward(t.cleanups) {
		cleanup()
	}
	if !t.timed {
		t.check(errors.New("nothing was timed"))
	}
	if t.err != nil {
		return sample{}, fmt.Errorf("%s: %w", label(c.name, c.setting), t.err)
	}
	return t.sample, nil
}

// time measures work, which does t.ops operations.
func (t *trial) time(work func()) {
	runtime.GC() // so that nobody pays for the garbage of the contender before
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	cpu, start := t.processTime(), time.Now()
	work()
	wall := time.Since(start)
	// The kernel books a running thread's time late. This stops them all first.
	runtime.ReadMemStats(&after)
	cpu = t.processTime() - cpu

	ops := float64(t.ops)
	t.timed = true
	t.sample = sample{float64(wall) / ops, float64(cpu) / ops, float64(after.Mallocs-before.Mallocs) / ops}
}

// processTime is the user and system time of all threads so far.
func (t *trial) processTime() time.Duration {
	var usage syscall.Rusage
	t.check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// cleanup has fn called when the trial is over, last in, first out.
func (t *trial) cleanup(fn func()) { t.cleanups = append(t.cleanups, fn) }

// check fails the trial if err is not nil. Any goroutine may call it.
func (t *trial) check(err error) {
	if err != nil {
		t.fail(err)
	}
}

// value checks err and returns v.
func (t *trial) value(v int, err error) int {
	t.check(err)
	return v
}

func (t *trial) fail(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.err == nil {
		t.err = err
	}
}

var errWrongWork = errors.New("the work was not done")

// expect fails the trial unless got is want.
func (t *trial) expect(what string, got, want int) {
	if got != want {
		t.fail(fmt.Errorf("%w: %s is %d, not %d", errWrongWork, what, got, want))
	}
}

// must is for set-up, which fails only if the harness itself is wrong.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
