package parallel_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/parallel"
	"github.com/heddle/heddle/result"
)

func TestALoopThatNeedsItsCallersKeyIsAnError(t *testing.T) {
	key := executor.WithKey("account")
	eachLoop(t, func(t *testing.T, loop loopFunc) {
		ex := newExecutor(t, 2)
		idle := func(context.Context) error { return nil }
		require.ErrorIs(t, inTask(t.Context(), ex, func(ctx context.Context) error {
			return loop(ctx, ex, 10, nothing, parallel.WithTaskOptions(key))
		}, key), result.ErrDeadlock)
		require.ErrorIs(t, inTask(t.Context(), ex, func(ctx context.Context) error {
			return loop(ctx, ex, 1000, func(ctx context.Context, i int) error {
				if i == 700 {
					return inTask(ctx, ex, idle, key)
				}
				return nil
			})
		}, key), result.ErrDeadlock)
	})
}

func TestARunningTaskFinishesItsLoopDuringAPause(t *testing.T) {
	eachLoop(t, func(t *testing.T, loop loopFunc) {
		ex := newExecutor(t, 2)
		require.NoError(t, inTask(t.Context(), ex, func(ctx context.Context) error {
			ex.Pause()
			return loop(ctx, ex, 20, nap)
		}))
	})
}

func TestALoopInATaskUsesThatTasksWorkerToo(t *testing.T) {
	eachLoop(t, func(t *testing.T, loop loopFunc) {
		ex := newExecutor(t, 4)
		assert.Equal(t, 10*time.Second, timed(t, func() error {
			return inTask(t.Context(), ex, func(ctx context.Context) error { return loop(ctx, ex, 40, nap) })
		}))
	})
}

func TestARunningTaskFinishesItsLoopDuringADrain(t *testing.T) {
	eachLoop(t, func(t *testing.T, loop loopFunc) {
		ex := newExecutor(t, 2)
		require.NoError(t, inTask(t.Context(), ex, func(ctx context.Context) error {
			assert.NoError(t, ex.Shutdown(ctx))
			return loop(ctx, ex, 20, nap)
		}))
	})
}
