package scope_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/scope"
)

// meet runs party as more tasks than there are workers, in a scope inside a task.
func meet(t *testing.T, parties int, prepare func() (party func(context.Context) error)) {
	for _, config := range []executor.Config{tightest, workers(3)} {
		on(t, config, func(t *testing.T, ctx context.Context, ex *executor.Executor) {
			party := prepare()
			_, err := executor.Submit(ctx, ex, func(ctx context.Context) (int, error) {
				s := scope.New(ctx, ex)
				for range parties {
					s.Go(ctx, party)
				}
				return 0, s.Wait()
			}).Get(ctx)
			require.NoError(t, err)
		})
	}
}

func TestLatchWithMorePartiesThanWorkers(t *testing.T) {
	meet(t, 20, func() func(context.Context) error {
		latch := scope.NewLatch(20)
		return func(ctx context.Context) error {
			latch.CountDown()
			err := latch.Wait(ctx)
			assert.Zero(t, latch.Count())
			return err
		}
	})
}

func TestZeroLatchIsAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var latch scope.Latch
		latch.CountDown()
		require.ErrorContains(t, latch.Wait(t.Context()), "use NewLatch")
	})
}

func TestBarrierKeepsMorePartiesThanWorkersInStep(t *testing.T) {
	meet(t, 20, func() func(context.Context) error {
		barrier := scope.NewBarrier(20)
		var arrived [10]atomic.Int64
		return func(ctx context.Context) error {
			for round := range arrived {
				arrived[round].Add(1)
				if err := barrier.Wait(ctx); err != nil {
					return err
				}
				assert.EqualValues(t, 20, arrived[round].Load())
			}
			return nil
		}
	})
}

func TestWaitsEndWithTheirContext(t *testing.T) {
	on(t, workers(1), func(t *testing.T, ctx context.Context, _ *executor.Executor) {
		briefly := func(wait func(context.Context) error) error {
			ctx, cancel := context.WithTimeout(ctx, time.Second)
			defer cancel()
			return wait(ctx)
		}
		latch, barrier := scope.NewLatch(1), scope.NewBarrier(2)
		require.ErrorIs(t, briefly(latch.Wait), context.DeadlineExceeded)
		latch.CountDown()
		latch.CountDown()
		require.NoError(t, latch.Wait(ctx))
		assert.Zero(t, latch.Count())

		require.ErrorIs(t, briefly(barrier.Wait), context.DeadlineExceeded)
		require.ErrorIs(t, briefly(barrier.Wait), context.DeadlineExceeded, "the party that left still counts")
	})
}

func TestSmallAndBadCounts(t *testing.T) {
	ctx := t.Context()
	require.NoError(t, scope.NewLatch(0).Wait(ctx))
	require.NoError(t, scope.NewBarrier(1).Wait(ctx))
	require.ErrorContains(t, scope.NewLatch(-1).Wait(ctx), "count is -1")
	require.ErrorContains(t, scope.NewBarrier(0).Wait(ctx), "parties is 0")
}
