package natsfx_test

import (
	"context"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/fx"
	"go.uber.org/goleak"

	"github.com/heddle/heddle/adapters/execconfig"
	"github.com/heddle/heddle/adapters/execfx"
	"github.com/heddle/heddle/adapters/execnats"
	"github.com/heddle/heddle/adapters/execnats/natsfx"
	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/periodic"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newApp(config string, options ...fx.Option) *fx.App {
	return fx.New(fx.NopLogger, execfx.Module, natsfx.Module, fx.Options(options...),
		fx.Provide(func() (*execconfig.Source, error) { return execconfig.Parse("test.yaml", []byte(config)) }))
}

func TestHandlersRunOnTheNamedExecutor(t *testing.T) {
	t.Setenv("HEDDLE_NATS_DATA_DIR", t.TempDir())
	other := execnats.NewKind[int, int]("other")
	var (
		fleet *execnats.Fleet
		all   execfx.Executors
	)
	app := newApp("nats: {executor: io}\n", execfx.Executor(executor.Config{Name: "io"}), fx.Populate(&fleet, &all),
		natsfx.Handler(NewShoutHandler), fx.Supply(7),
		natsfx.Handler(func(factor int) (execnats.Handler, error) {
			return other.Handler(func(_ context.Context, n int) (int, error) { return factor * n, nil }), nil
		}))
	require.NoError(t, app.Start(t.Context()))
	text, err := Shout.Submit(t.Context(), fleet, "a").Get(t.Context())
	require.NoError(t, err)
	n, err := other.Submit(t.Context(), fleet, 6).Get(t.Context())
	require.NoError(t, err)
	require.NoError(t, app.Stop(t.Context()))

	assert.Equal(t, []any{"A", 42}, []any{text, n})
	io, err := all.Named("io")
	require.NoError(t, err)
	assert.EqualValues(t, 2, io.Stats().Completed)
}

func TestHandlerWithoutTheModuleIsAnError(t *testing.T) {
	assert.ErrorContains(t, fx.New(fx.NopLogger, execfx.Module, natsfx.Handler(NewShoutHandler)).Err(), "add natsfx.Module")
}

func TestDrainingTaskCanPostAndTheNextRunServesIt(t *testing.T) {
	t.Setenv("HEDDLE_NATS_DATA_DIR", t.TempDir())
	producer := newApp("", fx.Invoke(func(ex *executor.Executor, fleet *execnats.Fleet) error {
		// It ends with its executor, or it would be a leak.
		if _, err := Shout.Schedule(ex, fleet, "rare", periodic.Every(1e6*time.Hour), ""); err != nil {
			return err
		}
		return ex.Post(t.Context(), func(ctx context.Context) error {
			<-ex.Context().Done()
			return Shout.Post(ctx, fleet, "last words")
		})
	}))
	require.NoError(t, producer.Start(t.Context()))
	require.NoError(t, producer.Stop(t.Context()))

	heard := make(chan string, 1)
	worker := newApp("", natsfx.Handler(func() execnats.Handler {
		return Shout.Handler(func(_ context.Context, text string) (string, error) { heard <- text; return "", nil })
	}))
	require.NoError(t, worker.Start(t.Context()))
	assert.Equal(t, "last words", <-heard)
	require.NoError(t, worker.Stop(t.Context()))
}

func TestEveryKeyReachesTheConfigAndIsDocumented(t *testing.T) {
	source, err := execconfig.Parse("test.yaml", []byte(`nats: {name: n, url: u, data_dir: d, credentials_file: a, ca_file: b,
  cert_file: c, key_file: k, replicas: 3, max_tasks: 4, max_bytes: 5, result_ttl: 6m, ack_wait: 7s}`))
	require.NoError(t, err)
	var settings natsfx.Settings
	require.NoError(t, source.Section("nats", &settings))
	assert.Equal(t, execnats.Config{
		Name: "n", URL: "u", DataDir: "d", CredentialsFile: "a", CAFile: "b", CertFile: "c", KeyFile: "k",
		Replicas: 3, MaxTasks: 4, MaxBytes: 5, ResultTTL: 6 * time.Minute, AckWait: 7 * time.Second,
	}, settings.Config())

	page, err := os.ReadFile("../../../docs/fleet.md")
	require.NoError(t, err)
	for field := range reflect.TypeFor[natsfx.Settings]().Fields() {
		assert.Contains(t, string(page), "`"+field.Tag.Get("koanf")+"`")
	}
}

func TestMistakesStopTheApplicationAndFreeTheDirectory(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HEDDLE_NATS_DATA_DIR", dir)
	for want, start := range map[string]func() *fx.App{
		"urll":               func() *fx.App { return newApp("nats: {urll: x}\n") },
		"AckWait":            func() *fx.App { return newApp("nats: {ack_wait: 1ms}\n") },
		"nowhere":            func() *fx.App { return newApp("nats: {executor: nowhere}\n") },
		"must be a function": func() *fx.App { return newApp("", natsfx.Handler(NewShoutHandler())) },
		"two handlers":       func() *fx.App { return newApp("", natsfx.Handler(NewShoutHandler), natsfx.Handler(NewShoutHandler)) },
	} {
		require.ErrorContains(t, start().Start(t.Context()), want)
		fleet, err := execnats.Open(t.Context(), execnats.Config{DataDir: dir})
		require.NoError(t, err, want)
		require.NoError(t, fleet.Close(t.Context()))
	}
}

func TestConstructorOfAnotherTypeIsRefused(t *testing.T) {
	require.NoError(t, fx.ValidateApp(fx.NopLogger, execfx.Module, natsfx.Module, natsfx.Handler(NewShoutHandler)))
	err := fx.ValidateApp(fx.NopLogger, execfx.Module, natsfx.Module, natsfx.Handler(func() int { return 0 }))
	require.ErrorContains(t, err, "execnats.Handler")
}
