// App is an fx application in a module of its own.
package main

import (
	"context"
	"fmt"

	"go.uber.org/fx"

	"github.com/heddle/heddle/adapters/execfx"
	"github.com/heddle/heddle/executor"
)

func main() {
	fx.New(execfx.Module, fx.NopLogger, fx.Invoke(func(life fx.Lifecycle, ex *executor.Executor, app fx.Shutdowner) {
		life.Append(fx.StartHook(func(ctx context.Context) error {
			fmt.Println(executor.Submit(ctx, ex, func(context.Context) (int, error) { return 6 * 7, nil }).Get(ctx))
			return app.Shutdown()
		}))
	})).Run()
}
