package executor_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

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
