package execfx_test

import (
	"context"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/fx"

	"github.com/heddle/heddle/adapters/execconfig"
	"github.com/heddle/heddle/adapters/execfx"
	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/queue"
	"github.com/heddle/heddle/result"
)

func TestModuleNeedsNothingElse(t *testing.T) {
	var ex *executor.Executor
	app := build(fx.Populate(&ex))
	require.NoError(t, app.Start(t.Context()))
	assert.Equal(t, runtime.GOMAXPROCS(0), ex.Workers())
	assert.False(t, ex.Observed())
	require.NoError(t, ex.Post(t.Context(), nothing))
	require.NoError(t, app.Stop(t.Context()))
	assert.EqualValues(t, 1, ex.Stats().Completed)
	assert.ErrorIs(t, ex.Post(t.Context(), nothing), result.ErrShutdown)
}

func TestNamedExecutors(t *testing.T) {
	t.Setenv("HEDDLE_IO_WORKERS", "9")
	var got struct {
		fx.In
		Plain   *executor.Executor
		Default *executor.Executor `name:"default"`
		IO      *executor.Executor `name:"io"`
	}
	a := start(t, fx.Module("nested", withIO()), execfx.Executor(executor.Config{Workers: 3}), fx.Populate(&got))
	assert.Equal(t, execfx.Executors{got.Plain, got.IO}, a.executors)
	assert.Same(t, got.Plain, got.Default)
	assert.Same(t, got.IO, a.named("IO"))
	assert.Equal(t, []int{3, 9}, []int{got.Plain.Workers(), got.IO.Workers()})
}

type mailKeys struct {
	Host    string `koanf:"host"`
	Workers int    `koanf:"workers"`
}

func TestAnApplicationsOwnSourceAndSections(t *testing.T) {
	t.Setenv("HEDDLE_MAIL_WORKERS", "4")
	var mail mailKeys
	a := start(t, execfx.Section("mail", mailKeys{Host: "local"}), fx.Populate(&mail), fx.Provide(func() (*execconfig.Source, error) {
		return execconfig.Parse("mine", []byte("executors: {default: {workers: 5}}\nmail: {host: far}"))
	}))
	assert.Equal(t, 5, a.named("").Workers())
	assert.Equal(t, mailKeys{Host: "far", Workers: 4}, mail)
}

type recorder struct{ *journal }

func (recorder) TaskStarted(ctx context.Context, _ executor.Info) context.Context { return ctx }
func (r recorder) TaskEnded(_ context.Context, info executor.Info)                { r.add(info.Executor) }

func TestAnObserverSeesEveryExecutor(t *testing.T) {
	j := new(journal)
	a := start(t, withIO(), fx.Supply(j), execfx.Observer(func(j *journal) recorder { return recorder{j} }))
	a.post("", nothing)
	a.post("io", nothing)
	require.NoError(t, a.stop())
	assert.ElementsMatch(t, []string{"default", "io"}, j.all())
}

func TestMistakesStopTheStart(t *testing.T) {
	file := func(text string) fx.Option { return execfx.ConfigFile(writeConfig(t, text)) }
	for want, option := range map[string]fx.Option{
		"open missing.yaml":                                  execfx.ConfigFile("missing.yaml"),
		"app.yaml:1: executors.default.workers":              file("executors: {default: {workers: x}}"),
		`unknown executor "oi"; the choices are default, io`: fx.Options(withIO(), file("executors: {oi: {}}")),
		`mail: unknown key "hots"`:                           fx.Options(execfx.Section("mail", mailKeys{}), file("mail: {hots: a}")),
		`two queue plugins are named "heap"`:                 execfx.Plugin(func() execconfig.Plugin { return execconfig.Queue("heap", execconfig.NoSettings(queue.FIFO)) }),
		`two executors are named "io"`:                       fx.Options(withIO(), execfx.Executor(executor.Config{Name: "IO"})),
		"executor io: heddle: Config.Workers is -1":          execfx.Executor(executor.Config{Name: "io", Workers: -1}),
		"Plugin: the constructor is func() queue.Factory":    execfx.Plugin(queue.FIFO),
		"Observer: the constructor is <nil>":                 execfx.Observer(nil),
		"Periodic: the constructor is execfx.Job":            execfx.Periodic(execfx.Job{}),
		"missing type: *execfx_test.database":                execfx.Needs[*database](),
		"cycle":                                              fx.Options(execfx.Needs[*database](), fx.Provide(func(*executor.Executor) *database { return nil })),
	} {
		require.ErrorContains(t, build(option).Err(), want)
	}
	assert.ErrorContains(t, build(execfx.Reload).Start(t.Context()), "no file to watch")
}

func TestPeriodicWithoutTheModuleIsAnError(t *testing.T) {
	job := execfx.Periodic(func() execfx.Job { return execfx.Job{} })
	assert.ErrorContains(t, fx.New(fx.NopLogger, job).Err(), "add execfx.Module")
}
