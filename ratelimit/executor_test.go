package ratelimit_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/internal/bubble"
	"github.com/heddle/heddle/ratelimit"
	"github.com/heddle/heddle/retry"
)

// eachLimit runs test with one token a second, for all tasks and for their key.
func eachLimit(t *testing.T, test func(t *testing.T, ex *bubble.Executor, key executor.Option)) {
	t.Helper()
	limit := ratelimit.Limit{PerSecond: 1}
	for key, config := range map[string]ratelimit.Config{"": {Total: limit}, "k": eachKey(limit)} {
		t.Run("key="+key, func(t *testing.T) {
			bubble.Run(t, executor.Config{
				Workers: 4, RateLimit: newLimiter(t, config), KeyLimit: func(string) (int, int) { return 4, 0 },
			}, func(t *testing.T, ex *bubble.Executor) { test(t, ex, executor.WithKey(key)) })
		})
	}
}

func postMarks(t *testing.T, ex *bubble.Executor, count int, opts ...executor.Option) {
	t.Helper()
	for range count {
		require.NoError(t, ex.Post(t.Context(), ex.Mark, opts...))
	}
}

func requireStarts(t *testing.T, ex *bubble.Executor, seconds ...float64) {
	t.Helper()
	require.NoError(t, ex.WaitIdle(t.Context()))
	require.Equal(t, bubble.Seconds(seconds...), ex.Times.All())
}

func TestTasksStartAtTheRate(t *testing.T) {
	eachLimit(t, func(t *testing.T, ex *bubble.Executor, key executor.Option) {
		postMarks(t, ex, 3, key)
		synctest.Sleep(time.Minute)
		postMarks(t, ex, 3, key)
		requireStarts(t, ex, 0, 1, 2, 60, 61, 62)
	})
}

func TestRateHoldsAcrossIdleMoments(t *testing.T) {
	eachLimit(t, func(t *testing.T, ex *bubble.Executor, key executor.Option) {
		for range 3 {
			_, err := executor.Submit(t.Context(), ex.Executor, func(ctx context.Context) (int, error) { return 0, ex.Mark(ctx) }, key).Get(t.Context())
			require.NoError(t, err)
		}
		requireStarts(t, ex, 0, 1, 2)
	})
}

func TestChildrenOfAWaiterStartAtTheRate(t *testing.T) {
	eachLimit(t, func(t *testing.T, ex *bubble.Executor, key executor.Option) {
		require.NoError(t, ex.Post(t.Context(), func(ctx context.Context) (err error) {
			for range 3 {
				_, failure := executor.Submit(ctx, ex.Executor, func(ctx context.Context) (int, error) { return 0, ex.Mark(ctx) }, key).Get(ctx)
				err = errors.Join(err, failure)
			}
			return err
		}, key))
		requireStarts(t, ex, 1, 2, 3)
	})
}

func TestEachAttemptTakesAToken(t *testing.T) {
	eachLimit(t, func(t *testing.T, ex *bubble.Executor, key executor.Option) {
		for range 2 {
			require.NoError(t, ex.Post(t.Context(), func(ctx context.Context) error {
				return errors.Join(ex.Mark(ctx), errors.New("broken"))
			}, key, executor.WithRetry(retry.Policy{})))
		}
		requireStarts(t, ex, 0, 1, 2, 3, 4, 5)
	})
}

func TestWaitForATokenCountsTowardTheDeadlineAndNotTheTimeout(t *testing.T) {
	eachLimit(t, func(t *testing.T, ex *bubble.Executor, key executor.Option) {
		postMarks(t, ex, 2, key, executor.WithTimeout(time.Millisecond))
		synctest.Sleep(time.Second)
		postMarks(t, ex, 1, key, executor.WithDeadline(time.Now().Add(time.Second/2)))
		requireStarts(t, ex, 0, 1)
		assert.EqualValues(t, 1, ex.Stats().TimedOut)
		assert.EqualValues(t, 2, ex.Stats().Completed)
	})
}

func TestKeysHaveRatesOfTheirOwnWithinTheTotal(t *testing.T) {
	config := eachKey(ratelimit.Limit{PerSecond: 0.1})
	config.Total = ratelimit.Limit{PerSecond: 1, Burst: 2}
	bubble.Run(t, executor.Config{RateLimit: newLimiter(t, config)}, func(t *testing.T, ex *bubble.Executor) {
		for _, key := range []string{"a", "b", "c"} {
			postMarks(t, ex, 2, executor.WithKey(key))
		}
		requireStarts(t, ex, 0, 0, 1, 10, 10, 11)
	})
}

func TestBadLimitOfAKeyIsReportedAndLosesNoTask(t *testing.T) {
	bubble.Run(t, executor.Config{RateLimit: newLimiter(t, eachKey(ratelimit.Limit{PerSecond: -1}))}, func(t *testing.T, ex *bubble.Executor) {
		postMarks(t, ex, 1, executor.WithKey("k"))
		requireStarts(t, ex, 0)
		require.Len(t, ex.Errors.All(), 1)
		assert.Regexp(t, `PerSecond is -1.*key "k"`, ex.Errors.All()[0])
	})
}
