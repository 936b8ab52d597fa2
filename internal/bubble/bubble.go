// Package bubble runs a test with an executor on fake time.
package bubble

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/heddle/heddle/executor"
)

// Executor is an executor that keeps what it reports.
type Executor struct {
	*executor.Executor
	// Errors has what went to OnError.
	Errors Log[error]
	// Times has what Mark noted.
	Times Log[time.Duration]
	start time.Time
}

// Run calls test in a synctest bubble, and shuts the executor down afterwards.
func Run(t *testing.T, config executor.Config, test func(*testing.T, *Executor)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		ex := &Executor{start: time.Now()}
		report := config.OnError
		config.OnError = func(ctx context.Context, err error) {
			ex.Errors.Add(err)
			if report != nil {
				report(ctx, err)
			}
		}
		var err error
		if ex.Executor, err = executor.New(config); err != nil {
			t.Fatal(err)
		}
		defer func() {
			if err := ex.Shutdown(context.Background()); err != nil {
				t.Error(err)
			}
		}()
		test(t, ex)
	})
}

// Elapsed returns the time since the test began.
func (e *Executor) Elapsed() time.Duration { return time.Since(e.start) }

// Mark is a task that adds Elapsed to Times.
func (e *Executor) Mark(context.Context) error {
	e.Times.Add(e.Elapsed())
	return nil
}

// Seconds returns each of counts as a duration.
func Seconds(counts ...float64) (durations []time.Duration) {
	for _, count := range counts {
		durations = append(durations, time.Duration(count*float64(time.Second)))
	}
	return durations
}

// LiveBytes returns the size of the heap after a collection.
func LiveBytes() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc) //nolint:gosec // No heap is that large.
}

// Log is a list that any goroutine may add to.
type Log[T any] struct {
	mu    sync.Mutex
	items []T
}

// Add appends item.
func (l *Log[T]) Add(item T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.items = append(l.items, item)
}

// All returns a copy of the items.
func (l *Log[T]) All() []T {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.items)
}
