package executor_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

func TestGuarantee05Limit_ExactlyWorkersTasksRun(t *testing.T) {
	underEachPlugin(t, config{Workers: 3, QueueCapacity: 2}, func(t *testing.T, r *rig) {
		var running gauge
		leaf := running.around(takes(time.Second))
		var callers sync.WaitGroup
		for _, submit := range allWays {
			callers.Go(func() {
				for range 5 {
					assert.NoError(t, submit(t.Context(), r, leaf).wait(t.Context()))
				}
			})
		}
		callers.Go(func() { assert.NoError(t, r.Spread(t.Context(), 8, leaf)) })
		callers.Go(func() { assert.NoError(t, r.Fork(t.Context(), leaf, leaf)) })
		callers.Go(func() { r.run(func(ctx context.Context) error { return r.call(ctx, leaf) }) })
		callers.Wait()
		assert.Equal(t, 3, running.peak())
	})
}

func TestGuarantee05Limit_CallerWaitsWhenNoWorkerIsIdle(t *testing.T) {
	calls := map[string]func(context.Context, *rig) error{
		"Get":    func(ctx context.Context, r *rig) error { return r.call(ctx, nothing) },
		"Spread": func(ctx context.Context, r *rig) error { return r.Spread(ctx, 2, nothing) },
		"Fork":   func(ctx context.Context, r *rig) error { return r.Fork(ctx, nothing, nothing) },
	}
	eachBubble(t, config{Workers: 2}, calls, func(t *testing.T, r *rig, call func(context.Context, *rig) error) {
		time.AfterFunc(time.Minute, r.holdAll())
		assert.Equal(t, time.Minute, elapsed(func() { assert.NoError(t, call(t.Context(), r)) }))
	})
}

func TestGuarantee05Limit_TaskLendsOnePlaceHoweverManyGoroutinesWait(t *testing.T) {
	bubble(t, config{Workers: 1}, func(t *testing.T, r *rig) {
		var running gauge
		r.run(func(ctx context.Context) error {
			var waiters sync.WaitGroup
			for range 10 {
				waiters.Go(func() { assert.NoError(t, r.call(ctx, running.around(takes(time.Second)))) })
			}
			waiters.Wait()
			return nil
		})
		assert.Equal(t, 1, running.peak())
	})
}

func TestGuarantee05Limit_TaskEndsWhileItsPlaceIsOnLoan(t *testing.T) {
	bubble(t, config{Workers: 1}, func(t *testing.T, r *rig) {
		var running gauge
		r.run(func(ctx context.Context) error {
			go func() { assert.ErrorIs(t, r.call(ctx, running.around(takes(time.Minute))), result.ErrLate) }()
			return takes(time.Second)(ctx)
		})
		r.run(running.around(nothing))
		assert.Equal(t, 1, running.peak())
	})
}

func TestGuarantee05Limit_WaiterResumesAtOnceAndThenCountsAgain(t *testing.T) {
	bubble(t, config{Workers: 1}, func(t *testing.T, r *rig) {
		start := time.Now()
		r.post(func(ctx context.Context) error {
			err := executor.Blocking(ctx, takes(time.Second))
			assert.Equal(t, time.Second, time.Since(start))
			time.Sleep(time.Hour)
			return err
		})
		borrower, next := r.start(takes(time.Minute)), r.start(nothing)
		r.idle()
		assert.Equal(t, start, borrower.StartedAt())
		assert.Equal(t, time.Hour+time.Second, next.StartedAt().Sub(start))
	})
}

func TestGuarantee05Limit_CallerRunsAndDedicatedGoPastIt(t *testing.T) {
	opts := map[string]executor.Option{"CallerRuns": executor.WithWhenFull(executor.CallerRuns), "Dedicated": executor.Dedicated()}
	eachBubble(t, config{Workers: 1, QueueCapacity: 1}, opts, func(t *testing.T, r *rig, opt executor.Option) {
		r.hold()
		r.post(nothing)
		r.run(func(ctx context.Context) error {
			assert.Zero(t, infoOf(ctx).WorkerID)
			assert.Equal(t, 2, r.Stats().Active)
			return nil
		}, opt)
		assert.Equal(t, 1, r.Pending())
	})
}

func TestGuarantee05Limit_CallerOfALoopBorrowsAPlaceAndCallerOfGetDoesNot(t *testing.T) {
	bubble(t, config{Workers: 2}, func(t *testing.T, r *rig) {
		// The worker that is woken for the loop may get to it first.
		borrowed := false
		for round := 0; round < 20 || !borrowed && round < 10_000; round++ {
			r.run(func(context.Context) error {
				assert.False(t, isOnTestGoroutine())
				return nil
			})
			r.idle()
			require.NoError(t, r.Spread(t.Context(), 1, func(ctx context.Context) error {
				borrowed = borrowed || isOnTestGoroutine()
				assert.Positive(t, infoOf(ctx).WorkerID)
				return nil
			}))
		}
		assert.True(t, borrowed)
	})
}

func TestGuarantee05Limit_TaskOnARemovedWorkerStillCounts(t *testing.T) {
	bubble(t, config{Workers: 2}, func(t *testing.T, r *rig) {
		time.AfterFunc(time.Second, r.hold(executor.WithAffinity(1)))
		time.AfterFunc(time.Minute, r.hold(executor.WithAffinity(2)))
		require.NoError(t, r.Resize(1))
		assert.Equal(t, time.Minute, elapsed(func() { r.run(nothing) }))
	})
}
