// Package fxcheck catches mistakes that fx's value groups pass over in silence.
package fxcheck

import (
	"errors"
	"fmt"
	"reflect"

	"go.uber.org/fx"
)

// Constructor returns an error unless constructor makes a T. fx puts a value of
// another type in a group of its own, which nobody reads.
func Constructor[T any](constructor any) error {
	want, fn := reflect.TypeFor[T](), reflect.ValueOf(constructor)
	if fn.Kind() != reflect.Func || fn.IsNil() || fn.Type().NumOut() == 0 || !fn.Type().Out(0).AssignableTo(want) {
		return fmt.Errorf("the constructor is %T; it must be a function that returns %s", constructor, want)
	}
	return nil
}

type optional[Mark any] struct {
	fx.In
	Mark *Mark `optional:"true"`
}

// Present fails the application with complaint unless it has a *Mark, which the
// module that reads a group supplies.
func Present[Mark any](complaint string) fx.Option {
	return fx.Invoke(func(o optional[Mark]) error {
		if o.Mark == nil {
			return errors.New(complaint)
		}
		return nil
	})
}
