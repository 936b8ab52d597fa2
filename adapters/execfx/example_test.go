package execfx_test

import (
	"context"
	"fmt"
	"time"

	"go.uber.org/fx"

	"github.com/heddle/heddle/adapters/execfx"
	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/periodic"
)

type Store struct{}

func NewStore(lc fx.Lifecycle) *Store {
	lc.Append(fx.StopHook(func() { fmt.Println("store closed") }))
	return new(Store)
}

func (*Store) Save(context.Context) error {
	fmt.Println("saved")
	return nil
}

// startAndStop stands for app.Run, which waits for a signal.
func startAndStop(app *fx.App) {
	ctx := context.Background()
	if err := app.Start(ctx); err != nil {
		fmt.Println(err)
	}
	if err := app.Stop(ctx); err != nil {
		fmt.Println(err)
	}
}

func Example() {
	app := fx.New(
		execfx.Module,
		execfx.Needs[*Store](), // the store closes after the drain
		fx.Provide(NewStore),
		fx.Invoke(func(ex *executor.Executor, store *Store) error {
			return ex.Post(context.Background(), store.Save)
		}),
	)
	startAndStop(app)
	// Output:
	// saved
	// store closed
}

func ExampleExecutor() {
	type Params struct {
		fx.In
		CPU *executor.Executor
		IO  *executor.Executor `name:"io"`
	}
	app := fx.New(
		execfx.Module,
		execfx.Executor(executor.Config{Name: "io", Workers: 64}),
		execfx.ConfigFile("testdata/heddle.yaml"),
		fx.Invoke(func(p Params) { fmt.Println(p.CPU.Workers(), p.IO.Workers()) }),
	)
	startAndStop(app)
	// Output: 8 256
}

func ExampleSection() {
	type Mail struct {
		Host string `koanf:"host"`
	}
	app := fx.New(
		execfx.Module,
		execfx.Section("mail", Mail{Host: "localhost"}),
		fx.Invoke(func(mail Mail) { fmt.Println(mail.Host) }),
	)
	startAndStop(app)
	// Output: localhost
}

func ExamplePeriodic() {
	app := fx.New(
		execfx.Module,
		fx.Provide(NewStore),
		execfx.Needs[*Store](),
		execfx.Periodic(func(store *Store) execfx.Job {
			return execfx.Job{Name: "checkpoint", Schedule: periodic.Every(time.Hour), Run: store.Save}
		}),
		fx.Invoke(func(lc fx.Lifecycle, jobs *execfx.Jobs) {
			lc.Append(fx.StartHook(func() { fmt.Println(jobs.All()[0].Name()) }))
		}),
	)
	startAndStop(app)
	// Output:
	// checkpoint
	// store closed
}
