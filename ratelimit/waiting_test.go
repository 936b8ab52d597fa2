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
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/retry"
)

const hold = 10 * time.Second

// waiter is a task with the key "k" that waits for hold, and then marks the time.
type waiter struct {
	*bubble.Executor
	handle *executor.Handle[int]
	cancel context.CancelFunc
	reason string
}

// eachWait runs test on one worker, with a task that waits for each reason.
func eachWait(t *testing.T, test func(*testing.T, waiter)) {
	t.Helper()
	limit := ratelimit.Limit{PerSecond: 1 / hold.Seconds()}
	for reason, config := range map[string]ratelimit.Config{"attempt": {}, "key token": eachKey(limit), "total token": {Total: limit}} {
		t.Run(reason, func(t *testing.T) {
			bubble.Run(t, executor.Config{Workers: 1, RateLimit: newLimiter(t, config)}, func(t *testing.T, ex *bubble.Executor) {
				require.NoError(t, ex.Post(t.Context(), nothing, executor.WithKey("k")))
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				handle := executor.Start(ctx, ex.Executor, func(ctx context.Context) (int, error) {
					if reason == "attempt" && ex.Elapsed() == 0 {
						return 0, retry.After(hold, errors.New("not yet"))
					}
					return 0, ex.Mark(ctx)
				}, executor.WithKey("k"), executor.WithRetry(retry.Policy{}))
				synctest.Sleep(time.Second)
				require.Equal(t, result.Queued, handle.Status())
				test(t, waiter{ex, handle, cancel, reason})
			})
		})
	}
}

func nothing(context.Context) error { return nil }

func TestWaitingTaskHoldsNoWorker(t *testing.T) {
	eachWait(t, func(t *testing.T, w waiter) {
		assert.Zero(t, w.Stats().BusyWorkers)
		assert.Zero(t, w.Stats().Active)
		if w.reason != "total token" {
			require.NoError(t, w.Post(t.Context(), w.Mark))
			synctest.Sleep(0)
			assert.Equal(t, bubble.Seconds(1), w.Times.All())
		}
	})
}

func TestWaitingTaskKeepsItsPlaceInItsKey(t *testing.T) {
	eachWait(t, func(t *testing.T, w waiter) {
		later := executor.Submit(t.Context(), w.Executor.Executor, func(context.Context) (result.Status, error) {
			return w.handle.Status(), nil
		}, executor.WithKey("k"), executor.WithPriority(executor.Highest))
		status, err := later.Get(t.Context())
		require.NoError(t, err)
		assert.Equal(t, result.Completed, status)
	})
}

func TestWaitingTaskEndsOnCancellation(t *testing.T) {
	for way, cancel := range map[string]func(waiter){
		"context": func(w waiter) { w.cancel() },
		"handle":  func(w waiter) { w.handle.Cancel() },
		"Clear":   func(w waiter) { w.Clear() },
	} {
		t.Run(way, func(t *testing.T) {
			eachWait(t, func(t *testing.T, w waiter) {
				cancel(w)
				_, err := w.handle.Get(t.Context())
				require.ErrorIs(t, err, context.Canceled)
				require.NoError(t, w.WaitIdle(t.Context()))
				assert.Equal(t, time.Second, w.Elapsed())
				assert.Zero(t, w.Stats().Keys)
				synctest.Sleep(time.Hour)
				assert.Empty(t, w.Times.All())
			})
		})
	}
}

func TestWaitingTaskIsPending(t *testing.T) {
	for name, await := range map[string]func(*executor.Executor, context.Context) error{
		"WaitIdle": (*executor.Executor).WaitIdle,
		"Shutdown": (*executor.Executor).Shutdown,
	} {
		t.Run(name, func(t *testing.T) {
			eachWait(t, func(t *testing.T, w waiter) {
				assert.Equal(t, 1, w.Pending())
				require.NoError(t, await(w.Executor.Executor, t.Context()))
				assert.Equal(t, []time.Duration{hold}, w.Times.All())
			})
		})
	}
}

func TestShutdownCutsOffAWaitingTask(t *testing.T) {
	eachWait(t, func(t *testing.T, w waiter) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.ErrorContains(t, w.Shutdown(ctx), "cancelled 1 queued")
		assert.Equal(t, result.Cancelled, w.handle.Status())
		assert.Equal(t, 2*time.Second, w.Elapsed())
	})
}
