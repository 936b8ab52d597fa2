package executor

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/internal/task"
)

// Two cores cannot show what a shared cache line costs on many. So these tests
// look at the memory that all workers share: the Executor and its sets of workers.

func sharedMemory(e *Executor) []uint64 {
	words := slices.Clone(unsafe.Slice((*uint64)(unsafe.Pointer(e)), unsafe.Sizeof(*e)/8)) //nolint:gosec // Only read, while all is still.
	for _, set := range [][]atomic.Uint64{e.backlog, e.urgent, e.lowly, e.idle, e.room.full} {
		for i := range set {
			words = append(words, set[i].Load())
		}
	}
	return words
}

// sharedLocks holds the locks of an executor, since a lock that was taken and
// released leaves no trace in memory.
type sharedLocks struct {
	mu   sync.Mutex
	held []*sync.Mutex
}

func (s *sharedLocks) take(e *Executor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held = []*sync.Mutex{&e.room.mu, &e.mu, &e.placer.mu}
	for _, lock := range s.held {
		lock.Lock()
	}
}

func (s *sharedLocks) release() (wereHeld bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, lock := range s.held {
		lock.Unlock()
	}
	wereHeld, s.held = s.held != nil, nil
	return wereHeld
}

func TestPlainTasksOnBusyWorkersWriteNothingThatAllShare(t *testing.T) {
	// No queue runs dry, even if one worker runs every task of both steps.
	const workers, batch, depth = 4, 200, 3 * 200
	post := func(ctx context.Context, e *Executor, fn task.Func, opts ...Option) {
		assert.NoError(t, e.Post(ctx, fn, opts...))
	}
	for name, submit := range map[string]func(ctx context.Context, e *Executor, fn task.Func, i int){
		"Post": func(ctx context.Context, e *Executor, fn task.Func, _ int) { post(ctx, e, fn) },
		"a trickle": func(ctx context.Context, e *Executor, fn task.Func, _ int) {
			time.Sleep(time.Millisecond)
			post(ctx, e, fn)
		},
		"Submit": func(ctx context.Context, e *Executor, fn task.Func, _ int) {
			Submit(ctx, e, func(ctx context.Context) (int, error) { return 0, fn(ctx) })
		},
		"scopes": func(ctx context.Context, e *Executor, fn task.Func, _ int) {
			e.newScope(ctx, task.GroupConfig{}).Go(ctx, fn, nil)
		},
		"keys": func(ctx context.Context, e *Executor, fn task.Func, i int) {
			post(ctx, e, fn, WithKey(strconv.Itoa(i%(workers*depth))))
		},
	} {
		t.Run(name, func(t *testing.T) {
			var locks sharedLocks
			// A wait for a lock stops a bubble's clock, so this runs on the real one.
			defer time.AfterFunc(time.Minute, func() { locks.release() }).Stop()
			synctest.Test(t, func(t *testing.T) {
				e, err := New(Config{Workers: workers, QueueCapacity: Unbounded})
				require.NoError(t, err)
				// Each task takes a token, so the workers stay busy between steps.
				tokens := make(chan struct{}, batch)
				fn := func(context.Context) error { <-tokens; return nil }
				step := func(tasks int) {
					for i := range tasks {
						submit(t.Context(), e, fn, i)
					}
					for range batch {
						tokens <- struct{}{}
					}
					synctest.Wait()
				}
				step(2 * workers * depth)

				locks.take(e)
				before := sharedMemory(e)
				step(batch)
				assert.True(t, slices.Equal(before, sharedMemory(e)), "shared memory has changed")
				assert.True(t, locks.release(), "a task waited for a shared lock")
				assert.EqualValues(t, 2*batch, e.Stats().Completed)

				close(tokens)
				assert.NoError(t, e.Shutdown(t.Context()))
			})
		})
	}
}

func TestOptionsWithOneHomeDoNotEvictEachOther(t *testing.T) {
	e, err := NewInline(Config{})
	require.NoError(t, err)
	specs := map[string]*task.Spec{}
	for i := 0; len(specs) < specProbes; i++ {
		if o := (task.Options{Name: strconv.Itoa(i)}); e.homeOf(&o) == specCount-1 {
			specs[o.Name] = e.specFor(&o)
		}
	}
	for name, spec := range specs {
		assert.Same(t, spec, e.specFor(&task.Options{Name: name}))
	}
}
