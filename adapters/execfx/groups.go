package execfx

import (
	"fmt"

	"go.uber.org/fx"

	"github.com/heddle/heddle/adapters/internal/fxcheck"
)

func supplyTo[T any](group string, value T) fx.Option {
	return fx.Provide(fx.Annotate(func() T { return value }, fx.ResultTags(group)))
}

// provideTo adds the T that constructor returns to a group. caller is the
// option that errors name.
func provideTo[T any](caller, group string, constructor any) fx.Option {
	if err := fxcheck.Constructor[T](constructor); err != nil {
		return fx.Error(fmt.Errorf("execfx: %s: %w", caller, err))
	}
	return fx.Provide(fx.Annotate(constructor, fx.ResultTags(group)))
}
