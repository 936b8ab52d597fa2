package scope_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/heddle/heddle/executor"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var errBoom, errOther = errors.New("boom"), errors.New("other")

// on runs test on fake time, where a deadlock is a failure.
func on(t *testing.T, config executor.Config, test func(t *testing.T, ctx context.Context, ex *executor.Executor)) {
	synctest.Test(t, func(t *testing.T) {
		if config.OnError == nil {
			config.OnError = func(context.Context, error) {}
		}
		ex, err := executor.New(config)
		require.NoError(t, err)
		test(t, t.Context(), ex)
		require.NoError(t, ex.Shutdown(t.Context()))
	})
}

func workers(n int) executor.Config { return executor.Config{Workers: n} }

var tightest = executor.Config{Workers: 1, QueueCapacity: 1}

// occupy keeps one worker busy until release is called.
func occupy(t *testing.T, ex *executor.Executor) (release func()) {
	done := make(chan struct{})
	require.NoError(t, ex.Post(t.Context(), func(context.Context) error { <-done; return nil }))
	synctest.Wait()
	return func() { close(done) }
}

func succeed(context.Context) error { return nil }

func untilCancelled(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }

func failAfter(d time.Duration, err error) func(context.Context) error {
	return func(context.Context) error { time.Sleep(d); return err }
}

func valueAfter(d time.Duration, value int, err error) func(context.Context) (int, error) {
	return func(ctx context.Context) (int, error) {
		select {
		case <-time.After(d):
			return value, err
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
}
