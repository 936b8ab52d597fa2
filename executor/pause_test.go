package executor_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
)

func TestPauseStartsWhatATaskWaitsForInsideBlocking(t *testing.T) {
	for _, affinity := range []int{0, 1, 2} {
		synctest.Test(t, func(t *testing.T) {
			ex, err := executor.New(executor.Config{Workers: 2})
			require.NoError(t, err)
			child := func(context.Context) (int, error) { return 7, nil }
			value, err := executor.Submit(t.Context(), ex, func(ctx context.Context) (value int, err error) {
				ex.Pause()
				err = executor.Blocking(ctx, func(ctx context.Context) error {
					value, err = executor.Submit(ctx, ex, child, executor.WithAffinity(affinity)).Get(ctx)
					return err
				})
				return value, err
			}).Get(t.Context())
			require.NoError(t, err)
			require.Equal(t, 7, value)
			require.NoError(t, ex.Shutdown(t.Context()))
		})
	}
}

func TestPauseHoldsATaskThatOnlyAnotherExecutorWaitsFor(t *testing.T) {
	bubble(t, tiny, func(t *testing.T, r *rig) {
		r.Pause()
		time.AfterFunc(time.Minute, r.Resume)
		require.Equal(t, time.Minute, elapsed(func() {
			newRig(t, tiny).run(func(ctx context.Context) error { return r.call(ctx, nothing) })
		}))
	})
}

func TestPauseStartsTheTasksAheadOfANeededOneAndNoOthers(t *testing.T) {
	waitsBy := map[string]func(context.Context, job) error{
		"Get":      func(ctx context.Context, wait job) error { return wait(ctx) },
		"Blocking": executor.Blocking,
	}
	eachBubble(t, config{Workers: 2}, waitsBy, func(t *testing.T, r *rig, by func(context.Context, job) error) {
		var order list[string]
		key := executor.WithKey("k")
		r.run(func(ctx context.Context) error {
			r.Pause()
			synctest.Wait()
			r.post(order.adds("unrelated"))
			r.post(order.adds("first"), key)
			r.post(order.adds("second"), key)
			needed := r.submit(ctx, order.adds("needed"), key)
			r.post(order.adds("behind"), key)
			return by(ctx, func(ctx context.Context) error { return errOf(ctx, needed) })
		})
		time.Sleep(time.Minute)
		assert.Equal(t, []string{"first", "second", "needed"}, order.All())
	})
}

func TestPauseKeepsTheLimitForNeededTasks(t *testing.T) {
	bubble(t, config{Workers: 2}, func(t *testing.T, r *rig) {
		var running gauge
		r.run(func(ctx context.Context) error {
			r.Pause()
			return executor.Blocking(ctx, func(ctx context.Context) error {
				var waiters sync.WaitGroup
				for range 6 {
					waiters.Go(func() { assert.NoError(t, r.call(ctx, running.around(takes(time.Second)))) })
				}
				assert.Equal(t, 3*time.Second, elapsed(waiters.Wait))
				return nil
			})
		})
		assert.Equal(t, 2, running.peak())
	})
}

func TestPauseStartsWhatATaskNeedsByWayOfAnotherExecutor(t *testing.T) {
	bubble(t, tiny, func(t *testing.T, r *rig) {
		other := newRig(t, tiny)
		assert.Zero(t, elapsed(func() {
			r.run(func(ctx context.Context) error {
				r.Pause()
				return other.call(ctx, func(ctx context.Context) error { return r.call(ctx, nothing) })
			})
		}))
	})
}
