package executor_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

// fromBothSides runs test with a context from outside and with that of a task.
func fromBothSides(t *testing.T, c config, test func(ctx context.Context, t *testing.T, r *rig)) {
	t.Helper()
	eachBubble(t, c, map[string]bool{"outside": false, "in a task": true}, func(t *testing.T, r *rig, inTask bool) {
		fn := func(ctx context.Context) error {
			test(ctx, t, r)
			return nil
		}
		if inTask {
			r.run(fn, executor.WithTimeout(0))
		} else {
			assert.NoError(t, fn(t.Context()))
		}
	})
}

// after returns a job that runs fn d later.
func after(d time.Duration, fn job) job {
	return func(ctx context.Context) error {
		time.Sleep(d)
		return fn(ctx)
	}
}

func TestForkUsesAFreeWorkerAndOtherwiseIsTwoCalls(t *testing.T) {
	for workers, want := range map[int]time.Duration{1: 2 * time.Second, 2: time.Second} {
		fromBothSides(t, config{Workers: workers}, func(ctx context.Context, t *testing.T, r *rig) {
			assert.Equal(t, want, elapsed(func() { assert.NoError(t, r.Fork(ctx, takes(time.Second), takes(time.Second))) }))
			assert.EqualValues(t, workers, r.Stats().Submitted)
		})
	}
}

func TestForkWhoseFirstHalfFailsCancelsOrSkipsTheSecond(t *testing.T) {
	for _, workers := range []int{1, 2} {
		fromBothSides(t, config{Workers: workers}, func(ctx context.Context, t *testing.T, r *rig) {
			var b gauge
			assert.Same(t, errBoom, r.Fork(ctx, after(time.Second, fails), b.around(untilCancelled)))
			assert.Equal(t, workers-1, b.peak())
		})
	}
}

func TestForkWhoseSecondHalfFailsLetsTheFirstFinish(t *testing.T) {
	fromBothSides(t, config{Workers: 2}, func(ctx context.Context, t *testing.T, r *rig) {
		assert.Same(t, errBoom, r.Fork(ctx, after(time.Second, func(ctx context.Context) error {
			assert.NoError(t, ctx.Err())
			return nil
		}), fails))
	})
}

func TestForkNeverHidesAPanic(t *testing.T) {
	failing := after(time.Second, func(context.Context) error { return errCause })
	for _, pair := range [][2]job{{failing, after(time.Minute, panics)}, {after(time.Minute, panics), failing}} {
		fromBothSides(t, config{Workers: 2}, func(ctx context.Context, t *testing.T, r *rig) {
			var panicked *result.PanicError
			assert.ErrorAs(t, r.Fork(ctx, pair[0], pair[1]), &panicked) //nolint:testifylint // Require is for the test's own goroutine.
			assert.Len(t, r.reports.All(), 1)
		})
	}
}

func TestGoexitInAForkWaitsForTheOtherHalf(t *testing.T) {
	bubble(t, config{Workers: 2}, func(t *testing.T, r *rig) {
		h := r.start(func(ctx context.Context) error { return r.Fork(ctx, after(time.Second, exits), takes(time.Minute)) })
		require.ErrorIs(t, errOf(t.Context(), h), result.ErrGoexit)
		assert.Equal(t, time.Minute, h.Duration())
	})
}

func TestForkAndSpreadStartNothingWithAnEndedContext(t *testing.T) {
	fromBothSides(t, config{Workers: 2}, func(ctx context.Context, t *testing.T, r *rig) {
		ctx, cancel := context.WithCancelCause(ctx)
		cancel(errCause)
		assert.ErrorIs(t, r.Fork(ctx, r.never(), r.never()), errCause) //nolint:testifylint // Require is for the test's own goroutine.
		assert.ErrorIs(t, r.Spread(ctx, 2, r.never()), errCause)
	})
}

func TestRecursiveForksKeepEveryWorkerBusy(t *testing.T) {
	underEachPlugin(t, config{Workers: 4, QueueCapacity: 1}, func(t *testing.T, r *rig) {
		var running gauge
		var leaves list[int]
		var tree func(depth int) job
		tree = func(depth int) job {
			if depth == 0 {
				return running.around(after(time.Second, leaves.adds(1)))
			}
			return func(ctx context.Context) error { return r.Fork(ctx, tree(depth-1), tree(depth-1)) }
		}
		assert.Less(t, elapsed(func() { r.run(tree(6)) }), 32*time.Second, "half of the serial time")
		assert.Len(t, leaves.All(), 64)
		assert.Equal(t, 4, running.peak())
	})
}

func TestSpreadCallsOnceForEachFreeWorkerUpToN(t *testing.T) {
	fromBothSides(t, config{Workers: 3}, func(ctx context.Context, t *testing.T, r *rig) {
		calls := func(n int, opt executor.Option) int {
			var running gauge
			assert.NoError(t, r.Spread(ctx, n, running.around(func(ctx context.Context) error { //nolint:testifylint // Require is for the test's own goroutine.
				assert.Equal(t, "loop", infoOf(ctx).Name)
				return takes(time.Second)(ctx)
			}), opt, executor.WithName("loop")))
			return running.peak()
		}
		var none executor.Option
		assert.Equal(t, []int{1, 2, 3, 1}, []int{calls(1, none), calls(2, none), calls(100, none), calls(100, executor.WithAffinity(1))})
	})
}

func TestSpreadReturnsTheFirstErrorAndCancelsTheRest(t *testing.T) {
	fromBothSides(t, config{Workers: 3}, func(ctx context.Context, t *testing.T, r *rig) {
		for failing := range int32(3) {
			var calls atomic.Int32
			assert.Same(t, errBoom, r.Spread(ctx, 3, func(ctx context.Context) error {
				if calls.Add(1) == failing+1 {
					return after(time.Second, fails)(ctx)
				}
				return untilCancelled(ctx)
			}))
		}
	})
}

// Whether a worker steals the first call is a race. A dedicated one always runs elsewhere.
func TestTaskHelpsWithASpreadWhoseFirstCallRunsElsewhere(t *testing.T) {
	bubble(t, config{Workers: 1}, func(t *testing.T, r *rig) {
		var running gauge
		r.run(func(ctx context.Context) error {
			return r.Spread(ctx, 2, running.around(takes(time.Second)), executor.Dedicated())
		})
		assert.Equal(t, 2, running.peak())
	})
}
