package otlpfx_test

import (
	"go.uber.org/fx"

	"github.com/heddle/heddle/adapters/execfx"
	"github.com/heddle/heddle/adapters/execfx/otlpfx"
)

func Example() {
	fx.New(
		execfx.Module,
		execfx.ConfigFile("heddle.yaml"),
		execfx.Reload,
		otlpfx.Module,
	).Run()
}
