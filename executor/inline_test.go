package executor_test

import (
	"bytes"
	"context"
	"errors"
	"runtime/debug"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/waitstrategy"
)

func inlineBubble(t *testing.T, c config, test func(*testing.T, *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, rigOf(t, executor.NewInline, c)) })
}

// isOnTestGoroutine reports whether the caller runs on the stack of a test.
func isOnTestGoroutine() bool { return bytes.Contains(debug.Stack(), []byte("testing.tRunner(")) }

func TestInlineRunsEachTaskBeforeItsSubmissionReturns(t *testing.T) {
	each(t, allWays, func(t *testing.T, submit way) {
		var seen list[executor.Info]
		inlineBubble(t, config{Observers: recordEndings(&seen), DefaultTimeout: time.Second}, func(t *testing.T, r *rig) {
			submit(t.Context(), r, func(ctx context.Context) error {
				assert.True(t, isOnTestGoroutine())
				return errors.Join(r.call(ctx, nothing, executor.WithAffinity(3)), executor.Blocking(ctx, nothing))
			})
			submit(t.Context(), r, panics)
			submit(t.Context(), r, untilCancelled)
			s := r.Stats()
			assert.Equal(t, []uint64{4, 2, 1, 1}, []uint64{s.Submitted, s.Completed, s.Failed, s.TimedOut})
			assert.Len(t, seen.All(), 4)
			assert.ErrorIs(t, r.reports.All()[0], errBoom)
		})
	})
}

func TestInlineKeepsKeysAndRetries(t *testing.T) {
	inlineBubble(t, config{}, func(t *testing.T, r *rig) {
		var order list[string]
		key := executor.WithKey("k")
		r.post(func(ctx context.Context) error {
			defer order.Add("parent")
			assert.ErrorIs(t, r.call(ctx, r.never(), key), result.ErrDeadlock) //nolint:testifylint // Require is for the test's own goroutine.
			return r.Post(ctx, order.adds("child"), key)
		}, key)
		assert.Equal(t, []string{"parent", "child"}, order.All())

		retried := r.start(failsUntil(2), key, executor.WithRetry(retries{2, time.Hour}))
		assert.Equal(t, result.Queued, retried.Status())
		assert.Equal(t, time.Hour, elapsed(func() { r.run(nothing, key) }))
		assert.Equal(t, result.Completed, retried.Status())
	})
}

func TestInlineStillGivesADedicatedTaskAGoroutine(t *testing.T) {
	inlineBubble(t, config{}, func(t *testing.T, r *rig) {
		release := r.hold(executor.Dedicated())
		done := r.beginShutdown()
		require.ErrorIs(t, r.Post(t.Context(), r.never()), result.ErrShutdown)
		assert.Empty(t, done)
		release()
		assert.NoError(t, <-done)
	})
}

func TestInlineForksInOrderAndIgnoresLiveChanges(t *testing.T) {
	inlineBubble(t, config{}, func(t *testing.T, r *rig) {
		r.Pause()
		require.NoError(t, errors.Join(r.Resize(4), r.SetPolicy(policy.RoundRobin()), r.SetWaitStrategy(waitstrategy.Spin())))
		var order list[int]
		require.NoError(t, errors.Join(r.Fork(t.Context(), order.adds(1), order.adds(2)), r.Spread(t.Context(), 4, order.adds(3))))
		assert.Equal(t, []int{1, 2, 3}, order.All())
		assert.Equal(t, 1, r.Workers())
	})
}
