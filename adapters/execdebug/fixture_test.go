package execdebug

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/heddle/heddle/executor"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fixture is a monitor that watches one executor.
type fixture struct {
	t       *testing.T
	monitor *Monitor
	ex      *executor.Executor

	mu       sync.Mutex
	warnings []map[any]any
}

func newFixture(t *testing.T, config executor.Config, opts ...Option) *fixture {
	f := &fixture{t: t}
	var err error
	f.monitor, err = New(append(opts, WithStallLog(f.log))...)
	require.NoError(t, err)
	f.ex = f.observed(config)
	require.NoError(t, f.monitor.Watch(f.ex))
	return f
}

// inBubble runs test on fake time.
func inBubble(t *testing.T, config executor.Config, test func(*testing.T, *fixture), opts ...Option) {
	synctest.Test(t, func(t *testing.T) { test(t, newFixture(t, config, opts...)) })
}

func (f *fixture) observed(config executor.Config) *executor.Executor {
	config.Observers = append(config.Observers, f.monitor)
	config.CancelOnShutdown, config.OnError = true, func(context.Context, error) {}
	ex, err := executor.New(config)
	require.NoError(f.t, err)
	f.t.Cleanup(func() { require.NoError(f.t, ex.Shutdown(context.Background())) })
	return ex
}

func (f *fixture) log(_ string, keysAndValues ...any) {
	line := map[any]any{}
	for i := 0; i < len(keysAndValues); i += 2 {
		line[keysAndValues[i]] = keysAndValues[i+1]
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.warnings = append(f.warnings, line)
}

func (f *fixture) logged() []map[any]any {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.warnings
}

func (f *fixture) post(name string, fn func(context.Context) error, opts ...executor.Option) {
	require.NoError(f.t, f.ex.Post(context.Background(), fn, append(opts, executor.WithName(name))...))
}

func (f *fixture) waitIdle() { require.NoError(f.t, f.ex.WaitIdle(context.Background())) }

func (f *fixture) request(method, target string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	f.monitor.ServeHTTP(response, httptest.NewRequest(method, target, nil))
	return response
}

func (f *fixture) page() (page pageView) {
	require.NoError(f.t, json.Unmarshal(f.request(http.MethodGet, "/?format=json").Body.Bytes(), &page))
	return page
}

func (f *fixture) view() executorView { return f.page().Executors[0] }

func taking(d time.Duration, err error) func(context.Context) error {
	return func(ctx context.Context) error {
		if d == 0 {
			return err
		}
		select {
		case <-time.After(d):
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func forever(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

// await runs fn as a child, and waits for it.
func await(ctx context.Context, ex *executor.Executor, name string, fn func(context.Context) error, opts ...executor.Option) error {
	child := func(ctx context.Context) (bool, error) { return true, fn(ctx) }
	_, err := executor.Submit(ctx, ex, child, append(opts, executor.WithName(name))...).Get(ctx)
	return err
}

// onceMore retries once, after its own length.
type onceMore time.Duration

func (o onceMore) Delay(attempt int, _ error) (time.Duration, bool) {
	return time.Duration(o), attempt == 1
}
