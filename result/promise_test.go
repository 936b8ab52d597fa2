package result_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/heddle/heddle/result"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var errBoom = errors.New("boom")

func TestPromiseWakesEveryWaiter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var promise result.Promise[string]
		future := promise.Future()
		var waiters sync.WaitGroup
		for range 3 {
			waiters.Go(func() { <-future.Done() })
			waiters.Go(func() {
				value, err := future.Get(t.Context())
				assert.Equal(t, "ready", value)
				assert.NoError(t, err)
			})
		}
		synctest.Wait()
		assert.Equal(t, result.Created, future.Status())
		assert.True(t, promise.Resolve("ready"))
		waiters.Wait()
		<-future.Done()
		assert.Equal(t, result.Completed, future.Status())
	})
}

func TestFailChoosesTheStatusByTheError(t *testing.T) {
	for cause, want := range map[error]result.Status{
		errBoom:                  result.Failed,
		context.Canceled:         result.Cancelled,
		context.DeadlineExceeded: result.TimedOut,
		errors.Join(result.ErrRejected, context.DeadlineExceeded): result.Rejected,
	} {
		promise, wrapped := result.NewPromise[int](), fmt.Errorf("remote: %w", cause)
		require.True(t, promise.Fail(wrapped))
		_, err := promise.Future().Get(t.Context())
		assert.Same(t, wrapped, err)
		assert.Equal(t, want, promise.Future().Status())
	}
}

func TestSettleKeepsStatusValueAndError(t *testing.T) {
	promise := result.NewPromise[int]()
	require.True(t, promise.Settle(result.TimedOut, 7, result.ErrLate))
	value, err := promise.Future().Get(t.Context())
	assert.Equal(t, 7, value)
	assert.Same(t, result.ErrLate, err)
	assert.Equal(t, result.TimedOut, promise.Future().Status())
}

func TestBadSettlementFailsThePromise(t *testing.T) {
	for want, settle := range map[string]func(*result.Promise[int]) bool{
		"Fail: err is nil":  func(p *result.Promise[int]) bool { return p.Fail(nil) },
		"status running":    func(p *result.Promise[int]) bool { return p.Settle(result.Running, 0, errBoom) },
		"status Status(99)": func(p *result.Promise[int]) bool { return p.Settle(99, 0, errBoom) },
		"status cancelled":  func(p *result.Promise[int]) bool { return p.Settle(result.Cancelled, 0, nil) },
		"boom":              func(p *result.Promise[int]) bool { return p.Settle(result.Completed, 0, errBoom) },
	} {
		promise := result.NewPromise[int]()
		require.True(t, settle(promise))
		_, err := promise.Future().Get(t.Context())
		require.ErrorContains(t, err, want)
		assert.Equal(t, result.Failed, promise.Future().Status())
	}
}

func TestFirstSettlementWins(t *testing.T) {
	for range 200 {
		promise := result.NewPromise[int]()
		winners := make(chan int, 4)
		var settlers sync.WaitGroup
		for i := range cap(winners) {
			settlers.Go(func() {
				if promise.Resolve(i) {
					winners <- i
				}
			})
		}
		settlers.Wait()
		require.False(t, promise.Fail(errBoom))
		require.Len(t, winners, 1)
		value, err := promise.Future().Get(t.Context())
		require.NoError(t, err)
		require.Equal(t, <-winners, value)
	}
}

func TestGetEndsWithItsContextAndMayBeCalledAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		promise := result.NewPromise[int]()
		ctx, cancel := context.WithTimeoutCause(t.Context(), time.Second, errBoom)
		defer cancel()
		_, err := promise.Future().Get(ctx)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		require.ErrorIs(t, err, errBoom)

		promise.Resolve(7)
		value, err := promise.Future().Get(ctx)
		require.NoError(t, err, "a result that is there beats a context that has ended")
		assert.Equal(t, 7, value)
	})
}

func TestGetNamesANilContext(t *testing.T) {
	var none context.Context
	_, err := result.NewPromise[int]().Future().Get(none)
	assert.ErrorContains(t, err, "ctx is nil")
}

// With a context that has ended, Get polls, and so meets the settlement at
// every one of its steps.
func TestGetRacesWithTheSettlement(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var current atomic.Pointer[result.Promise[int]]
	current.Store(result.NewPromise[int]())
	var poller sync.WaitGroup
	poller.Go(func() {
		for promise := current.Load(); promise != nil; promise = current.Load() {
			if value, err := promise.Future().Get(ctx); err == nil {
				assert.Equal(t, 7, value)
				runtime.Gosched()
			}
		}
	})
	for range 100_000 {
		current.Swap(result.NewPromise[int]()).Resolve(7)
	}
	current.Store(nil)
	poller.Wait()
}
