package executor_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/result"
)

func TestSpreadStartsInAnIdlePlaceAndWakesNobody(t *testing.T) {
	bubble(t, config{Workers: 2}, func(t *testing.T, r *rig) {
		require.NoError(t, r.Spread(t.Context(), 1, func(context.Context) error {
			stats := r.Stats()
			assert.Equal(t, [3]int{0, 1, 1}, [3]int{stats.Pending, stats.Active, stats.BusyWorkers}, "pending, active, busy")
			return nil
		}))
		stats := r.idle()
		assert.EqualValues(t, 1, stats.Completed)
		assert.Zero(t, stats.WakeUps)
	})
}

func TestSpreadRunsWhereThePolicyPinsIt(t *testing.T) {
	last := policyFunc(func(_ policy.Task, workers policy.Workers) policy.Placement {
		return policy.Placement{Worker: workers.Len() - 1, Pinned: true}
	})
	fromBothSides(t, config{Workers: 3, Policy: last}, func(ctx context.Context, t *testing.T, r *rig) {
		assert.NoError(t, r.Spread(ctx, 1, func(ctx context.Context) error {
			assert.Equal(t, 3, infoOf(ctx).WorkerID)
			return nil
		}))
	})
}

func TestSpreadsTakeTurnsUnderAPolicyThatDoes(t *testing.T) {
	turn := 0
	pinning := policyFunc(func(_ policy.Task, workers policy.Workers) policy.Placement {
		turn++
		return policy.Placement{Worker: (turn - 1) % workers.Len(), Pinned: true}
	})
	configs := map[string]config{
		"no stealing": {Workers: 2, Policy: policy.RoundRobin(), NoStealing: true},
		"pinned":      {Workers: 2, Policy: pinning},
	}
	each(t, configs, func(t *testing.T, c config) {
		bubble(t, c, func(t *testing.T, r *rig) {
			var workers list[int]
			for range 4 {
				require.NoError(t, r.Spread(t.Context(), 1, func(ctx context.Context) error {
					workers.Add(infoOf(ctx).WorkerID)
					return nil
				}))
				r.idle()
			}
			assert.Equal(t, []int{1, 2, 1, 2}, workers.All())
		})
	})
}

func TestSpreadEndsTheSameInPlaceAsInAQueue(t *testing.T) {
	ways := map[string]executor.Option{"in place": {}, "queued": executor.WithPriority(executor.Low)}
	each(t, ways, func(t *testing.T, way executor.Option) {
		fromBothSides(t, config{Workers: 1}, func(ctx context.Context, t *testing.T, r *rig) {
			var seen list[error]
			spread := func(fn job) error {
				return r.Spread(ctx, 1, fn, way, executor.WithTimeout(time.Second), executor.OnDone(seen.Add))
			}
			assert.Equal(t, errBoom, spread(fails))
			assert.ErrorIs(t, spread(untilCancelled), context.DeadlineExceeded) //nolint:testifylint // This may run in a task.
			assert.NoError(t, spread(after(time.Minute, nothing)))              //nolint:testifylint // As above.
			if all := seen.All(); assert.Len(t, all, 3) {
				assert.ErrorIs(t, all[2], result.ErrLate)
			}
		})
	})
}

func TestDrainWaitsForASpreadAndTakesOnlyThoseOfItsTasks(t *testing.T) {
	bubble(t, config{Workers: 2}, func(t *testing.T, r *rig) {
		wait, open := r.gate()
		loop := aside(func() error {
			return r.Spread(t.Context(), 1, func(ctx context.Context) error {
				_ = wait(ctx)
				return r.Spread(ctx, 1, nothing)
			})
		})
		shutdown := aside(func() error { return r.Shutdown(t.Context()) })
		require.ErrorIs(t, r.Spread(t.Context(), 1, r.never()), result.ErrShutdown)
		assert.Empty(t, shutdown)
		open()
		require.NoError(t, <-loop)
		require.NoError(t, <-shutdown)
		assert.EqualValues(t, 2, r.Stats().Completed)
	})
}
