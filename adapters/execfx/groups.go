package execfx

import (
	"fmt"
	"reflect"

	"go.uber.org/fx"
)

func supplyTo[T any](group string, value T) fx.Option {
	return fx.Provide(fx.Annotate(func() T { return value }, fx.ResultTags(group)))
}

// provideTo adds the T that constructor returns to a group. caller is the
// option that errors name.
func provideTo[T any](caller, group string, constructor any) fx.Option {
	if err := checkConstructor[T](constructor); err != nil {
		return fx.Error(fmt.Errorf("execfx: %s: %w", caller, err))
	}
	return fx.Provide(fx.Annotate(constructor, fx.ResultTags(group)))
}

// checkConstructor is needed because fx puts a value of the wrong type in a
// group of its own, which nobody reads.
func checkConstructor[T any](constructor any) error {
	want, fn := reflect.TypeFor[T](), reflect.ValueOf(constructor)
	if fn.Kind() != reflect.Func || fn.IsNil() || fn.Type().NumOut() == 0 || !fn.Type().Out(0).AssignableTo(want) {
		return fmt.Errorf("the constructor is %T; it must be a function that returns %s", constructor, want)
	}
	return nil
}
