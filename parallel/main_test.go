package parallel_test

import (
	"context"
	"errors"
	"iter"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/heddle/heddle/executor"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var errBoom = errors.New("boom")

func newExecutor(t testing.TB, workers int) *executor.Executor {
	return configured(t, executor.Config{Workers: workers})
}

func configured(t testing.TB, config executor.Config) *executor.Executor {
	if config.OnError == nil {
		config.OnError = func(context.Context, error) {}
	}
	ex, err := executor.New(config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, ex.Shutdown(context.Background())) })
	return ex
}

// inTask runs fn as a task and returns its error.
func inTask(ctx context.Context, ex *executor.Executor, fn func(context.Context) error, opts ...executor.Option) error {
	_, err := executor.Submit(ctx, ex, func(ctx context.Context) (int, error) { return 0, fn(ctx) }, opts...).Get(ctx)
	return err
}

func upTo(n int) iter.Seq2[int, error] {
	return func(yield func(int, error) bool) {
		for i := 0; i < n && yield(i, nil); {
			i++
		}
	}
}

func double(_ context.Context, n int) (int, error) { return 2 * n, nil }

// gauge records the most calls that were under way at once.
type gauge struct {
	mu        sync.Mutex
	now, peak int
}

func (g *gauge) enter() (leave func()) {
	g.add(1)
	return func() { g.add(-1) }
}

func (g *gauge) add(n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.now += n
	g.peak = max(g.peak, g.now)
}
