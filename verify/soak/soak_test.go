// Package soak_test runs a mixed load with faults, and keeps a ledger of every
// task. `make soak` runs it for long.
package soak_test

import (
	"context"
	"flag"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/internal/bubble"
)

var (
	leastTime  = flag.Duration("soak.time", 0, "run for at least this long")
	leastTasks = flag.Uint64("soak.tasks", 100_000, "run at least this many tasks")
	patience   = flag.Duration("soak.patience", 3*time.Minute, "the time after which a round counts as hung")
)

const (
	roundSize = 1 << 16
	// Every other round is a small one, on an executor that it then shuts down.
	closingSize = 1 << 11
	weighEvery  = 32
	// heapSlack covers the buffers that maxWorkers idle workers keep.
	heapSlack = 2 << 20
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestSoak(t *testing.T) {
	watchdog := time.AfterFunc(*patience, func() {
		debug.SetTraceback("all")
		panic("a round of the soak hangs")
	})
	defer watchdog.Stop()
	entries := newEntries(roundSize)
	lasting, err := newRig(executor.Config{Workers: 4})
	require.NoError(t, err)
	defer func() { require.NoError(t, lasting.Shutdown(context.Background())) }()

	var sum tally
	play := func(r *rig, entries []entry, closing bool) {
		watchdog.Reset(*patience)
		round, err := r.round(entries, closing)
		require.NoError(t, err, "after %d tasks, with %+v", sum.ran, r.Config())
		sum.submitted, sum.ran = sum.submitted+round.submitted, sum.ran+round.ran
		sum.faults, sum.dropped = sum.faults+round.faults, sum.dropped+round.dropped
	}
	level := level{firstGoroutines: runtime.NumGoroutine()}
	start, rounds := time.Now(), 0
	for ; sum.ran < *leastTasks || time.Since(start) < *leastTime; rounds++ {
		play(lasting, entries, false)
		brief, err := newRig(anyConfig())
		require.NoError(t, err)
		play(brief, entries[:closingSize], true)
		if rounds%weighEvery == 0 {
			level.check(t)
		}
	}
	level.check(t)
	runtime.KeepAlive(entries)
	t.Logf("GOMAXPROCS %d: %d tasks ran in %v, of %d submitted; %d faults, %d drops, %d shutdowns; heap %d kB at first, %d at most, %d at last; at most %d goroutines at rest",
		runtime.GOMAXPROCS(0), sum.ran, time.Since(start).Round(time.Second/10), sum.submitted, sum.faults, sum.dropped, rounds,
		level.firstHeap>>10, level.mostHeap>>10, level.lastHeap>>10, level.mostGoroutines)
}

// level is the heap and the goroutines between rounds.
type level struct {
	firstHeap, mostHeap, lastHeap   int64
	firstGoroutines, mostGoroutines int
}

func (l *level) check(t *testing.T) {
	// Goroutines that have done their work may not have exited yet.
	allowed := l.firstGoroutines + maxWorkers
	count := runtime.NumGoroutine()
	for start := time.Now(); count > allowed && time.Since(start) < *patience/2; count = runtime.NumGoroutine() {
		runtime.Gosched()
	}
	require.LessOrEqual(t, count, allowed, "goroutines")
	l.mostGoroutines = max(l.mostGoroutines, count)

	if l.lastHeap = bubble.LiveBytes(); l.firstHeap == 0 {
		l.firstHeap = l.lastHeap
	}
	l.mostHeap = max(l.mostHeap, l.lastHeap)
	require.LessOrEqual(t, l.lastHeap, l.firstHeap+heapSlack, "live bytes")
}
