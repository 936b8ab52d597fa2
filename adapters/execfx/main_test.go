package execfx_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/fx"
	"go.uber.org/goleak"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/heddle/heddle/adapters/execfx"
	"github.com/heddle/heddle/executor"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// app is a started application with the module in it.
type app struct {
	*fx.App
	t         *testing.T
	executors execfx.Executors
	logs      *observer.ObservedLogs
}

func build(options ...fx.Option) *fx.App {
	return fx.New(fx.NopLogger, execfx.Module, fx.Options(options...))
}

func start(t *testing.T, options ...fx.Option) *app {
	t.Helper()
	core, logs := observer.New(zap.InfoLevel)
	a := &app{t: t, logs: logs}
	a.App = build(fx.Supply(zap.New(core)), fx.Options(options...), fx.Populate(&a.executors))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel() // as app.Run's start context ends
	require.NoError(t, a.Start(ctx))
	t.Cleanup(func() { require.NoError(t, a.stop()) })
	return a
}

func (a *app) stop() error {
	ctx, cancel := context.WithTimeout(context.Background(), a.StopTimeout())
	defer cancel()
	return a.Stop(ctx)
}

func (a *app) named(name string) *executor.Executor {
	ex, err := a.executors.Named(name)
	require.NoError(a.t, err)
	return ex
}

func (a *app) post(name string, fn func(context.Context) error, opts ...executor.Option) {
	require.NoError(a.t, a.named(name).Post(a.t.Context(), fn, opts...))
}

func writeConfig(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "app.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func withIO() fx.Option { return execfx.Executor(executor.Config{Name: "io", Workers: 2}) }

// pass lets fake time go by.
func pass(d time.Duration) { <-time.After(d) }

func nothing(context.Context) error { return nil }

// journal records what happened, in order.
type journal struct {
	mu     sync.Mutex
	events []string
}

func (j *journal) add(event string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.events = append(j.events, event)
}

func (j *journal) all() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.events)
}

// after returns a task that takes a while and then records event.
func (j *journal) after(d time.Duration, event string) func(context.Context) error {
	return func(context.Context) error {
		pass(d)
		j.add(event)
		return nil
	}
}

type database struct{}

func (j *journal) newDatabase(lc fx.Lifecycle) *database {
	lc.Append(fx.StopHook(func() { j.add("database closed") }))
	return new(database)
}

func (j *journal) database() fx.Option {
	return fx.Options(execfx.Needs[*database](), fx.Provide(j.newDatabase))
}
