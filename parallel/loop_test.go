package parallel_test

import (
	"context"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/parallel"
	"github.com/heddle/heddle/result"
)

type itemFunc = func(context.Context, int) error

type loopFunc func(ctx context.Context, ex *executor.Executor, n int, body itemFunc, opts ...parallel.Option) error

func indexes(n int) []int {
	items := make([]int, n)
	for i := range items {
		items[i] = i
	}
	return items
}

func overRange(ctx context.Context, lo, hi int, body itemFunc) (err error) {
	for i := lo; i < hi && err == nil; i++ {
		err = body(ctx, i)
	}
	return err
}

// loops puts every algorithm that visits items in the form of For.
var loops = map[string]loopFunc{
	"For": parallel.For,
	"ForRange": func(ctx context.Context, ex *executor.Executor, n int, body itemFunc, opts ...parallel.Option) error {
		return parallel.ForRange(ctx, ex, n, func(ctx context.Context, lo, hi int) error { return overRange(ctx, lo, hi, body) }, opts...)
	},
	"ForEach": func(ctx context.Context, ex *executor.Executor, n int, body itemFunc, opts ...parallel.Option) error {
		return parallel.ForEach(ctx, ex, indexes(n), body, opts...)
	},
	"Map": func(ctx context.Context, ex *executor.Executor, n int, body itemFunc, opts ...parallel.Option) error {
		_, err := parallel.Map(ctx, ex, indexes(n), func(ctx context.Context, i int) (int, error) { return i, body(ctx, i) }, opts...)
		return err
	},
	"Find": func(ctx context.Context, ex *executor.Executor, n int, body itemFunc, opts ...parallel.Option) error {
		_, err := parallel.Find(ctx, ex, indexes(n), func(ctx context.Context, i int) (bool, error) { return false, body(ctx, i) }, opts...)
		return err
	},
	"Reduce": func(ctx context.Context, ex *executor.Executor, n int, body itemFunc, opts ...parallel.Option) error {
		chunk := func(ctx context.Context, lo, hi int) (int, error) { return 0, overRange(ctx, lo, hi, body) }
		_, err := parallel.Reduce(ctx, ex, n, 0, chunk, func(a, b int) int { return a + b }, opts...)
		return err
	},
	"MapSeq": func(ctx context.Context, ex *executor.Executor, n int, body itemFunc, opts ...parallel.Option) error {
		for _, err := range parallel.MapSeq(ctx, ex, upTo(n), func(ctx context.Context, i int) (int, error) { return i, body(ctx, i) }, opts...) {
			if err != nil {
				return err
			}
		}
		return nil
	},
}

// eachLoop runs test for each loop, on fake time, where a deadlock is a failure.
func eachLoop(t *testing.T, test func(t *testing.T, loop loopFunc)) {
	for name, loop := range loops {
		t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, loop) }) })
	}
}

func nothing(context.Context, int) error { return nil }

func nap(context.Context, int) error { time.Sleep(time.Second); return nil }

func timed(t *testing.T, run func() error) time.Duration {
	start := time.Now()
	require.NoError(t, run())
	return time.Since(start)
}

func TestSlowItemsUseEveryWorkerUpToTheLimit(t *testing.T) {
	eachLoop(t, func(t *testing.T, loop loopFunc) {
		ctx, ex := t.Context(), newExecutor(t, 16)
		assert.Equal(t, time.Second, timed(t, func() error { return loop(ctx, ex, 16, nap) }))
		assert.Equal(t, 10*time.Second, timed(t, func() error { return loop(ctx, ex, 160, nap) }))
		assert.Equal(t, 4*time.Second, timed(t, func() error { return loop(ctx, ex, 12, nap, parallel.WithLimit(3)) }))
		assert.Equal(t, 2*time.Second, timed(t, func() error { return loop(ctx, ex, 32, nap, parallel.WithLimit(math.MaxInt)) }))
		pinned := parallel.WithTaskOptions(executor.WithAffinity(2))
		assert.Equal(t, 5*time.Second, timed(t, func() error { return loop(ctx, ex, 5, nap, pinned) }))
	})
}

func TestBlockingItemsMayOutnumberTheWorkers(t *testing.T) {
	eachLoop(t, func(t *testing.T, loop loopFunc) {
		ex := newExecutor(t, 2)
		blocking := func(ctx context.Context, i int) error {
			return executor.Blocking(ctx, func(ctx context.Context) error { return nap(ctx, i) })
		}
		assert.Equal(t, time.Second, timed(t, func() error { return loop(t.Context(), ex, 10, blocking, parallel.WithLimit(10)) }))
	})
}

func TestAFewSlowItemsAmongCheapOnesStartAtOnce(t *testing.T) {
	const n = 200_000
	for name, slow := range map[string][4]int{
		"first": {0, 1, 2, 3}, "last": {n - 4, n - 3, n - 2, n - 1}, "in one block": {9000, 9100, 9200, 9300},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ex := newExecutor(t, 4)
				assert.Equal(t, time.Second, timed(t, func() error {
					return parallel.For(t.Context(), ex, n, func(ctx context.Context, i int) error {
						if i == slow[0] || i == slow[1] || i == slow[2] || i == slow[3] {
							return nap(ctx, i)
						}
						return nil
					})
				}))
			})
		})
	}
}

func TestSlowForksStartAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ex := newExecutor(t, 8)
		var tree func(depth int) func(context.Context) error
		tree = func(depth int) func(context.Context) error {
			return func(ctx context.Context) error {
				if depth == 0 {
					return nap(ctx, 0)
				}
				return parallel.Join(ctx, ex, tree(depth-1), tree(depth-1))
			}
		}
		assert.Equal(t, time.Second, timed(t, func() error { return tree(3)(t.Context()) }))
	})
}

func TestAFailureStopsTheLoopAndIsReturned(t *testing.T) {
	for name, c := range map[string]struct {
		fail func(cancel context.CancelCauseFunc) error
		want error
	}{
		"error":  {func(context.CancelCauseFunc) error { return errBoom }, errBoom},
		"panic":  {func(context.CancelCauseFunc) error { panic(errBoom) }, errBoom},
		"cancel": {func(cancel context.CancelCauseFunc) error { cancel(errBoom); return nil }, context.Canceled},
	} {
		t.Run(name, func(t *testing.T) {
			eachLoop(t, func(t *testing.T, loop loopFunc) {
				ctx, cancel := context.WithCancelCause(t.Context())
				defer cancel(nil)
				var calls gauge
				var started atomic.Int64
				err := loop(ctx, newExecutor(t, 4), 256, func(ctx context.Context, i int) error {
					defer calls.enter()()
					if started.Add(1); i == 10 {
						return c.fail(cancel)
					}
					return nap(ctx, i)
				})
				require.ErrorIs(t, err, c.want)
				require.ErrorIs(t, err, errBoom)
				assert.Less(t, started.Load(), int64(20))
				assert.Zero(t, calls.now, "a call outlived the loop")
			})
		})
	}
}

func TestAPanicIsNotHiddenBehindAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		err := parallel.For(t.Context(), newExecutor(t, 2), 2, func(ctx context.Context, i int) error {
			if i == 0 {
				<-ctx.Done()
				panic("late")
			}
			return errBoom
		})
		var panicked *result.PanicError
		require.ErrorAs(t, err, &panicked)
		require.ErrorIs(t, err, errBoom)
	})
}

func TestGoexitInALoopIsAnError(t *testing.T) {
	eachLoop(t, func(t *testing.T, loop loopFunc) {
		ex := newExecutor(t, 2)
		future := executor.Submit(t.Context(), ex, func(ctx context.Context) (int, error) {
			return 0, loop(ctx, ex, 50, func(context.Context, int) error { runtime.Goexit(); return nil })
		})
		_, err := future.Get(t.Context())
		require.ErrorIs(t, err, result.ErrGoexit)
	})
}

func TestALoopUnderAMutexMeetsNoUnrelatedTask(t *testing.T) {
	for name, loop := range loops {
		if name == "MapSeq" { // its consumer gives up its place, as documented
			continue
		}
		ex := newExecutor(t, 1)
		var mu sync.Mutex
		require.NoError(t, inTask(t.Context(), ex, func(ctx context.Context) error {
			mu.Lock()
			defer mu.Unlock()
			assert.NoError(t, ex.Post(ctx, func(context.Context) error { mu.Lock(); defer mu.Unlock(); return nil }))
			return loop(ctx, ex, 1000, nothing)
		}))
	}
}

func TestCancelledWhileQueuedBehindOtherWork(t *testing.T) {
	eachLoop(t, func(t *testing.T, loop loopFunc) {
		ex, release := newExecutor(t, 1), make(chan struct{})
		defer close(release)
		require.NoError(t, ex.Post(t.Context(), func(context.Context) error { <-release; return nil }))
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.ErrorIs(t, loop(ctx, ex, 10, func(context.Context, int) error { return errBoom }), context.DeadlineExceeded)
	})
}

func TestTheLargestRange(t *testing.T) {
	var covered atomic.Int64
	count := func(_ context.Context, lo, hi int) (int, error) { covered.Add(int64(hi - lo)); return hi - lo, nil }
	ctx, ex := t.Context(), newExecutor(t, 4)
	body := func(ctx context.Context, lo, hi int) error { _, err := count(ctx, lo, hi); return err }
	require.NoError(t, parallel.ForRange(ctx, ex, math.MaxInt, body, parallel.WithGrain(math.MaxInt/3+5)))
	assert.EqualValues(t, math.MaxInt, covered.Load())
	sum, err := parallel.Reduce(ctx, ex, math.MaxInt, 0, count, func(a, b int) int { return a + b })
	require.NoError(t, err)
	assert.Equal(t, math.MaxInt, sum)
}
