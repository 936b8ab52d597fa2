package scope

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/result"
)

// maxAny is reflect.Select's limit, less the context's case.
const maxAny = 1<<16 - 1

// All waits for every future, and returns their values in order and their errors
// joined. It cancels nothing; use [Results] for that. If ctx ends first, All
// returns at once with the values that are there, and an error that matches
// ctx.Err().
func All[T any](ctx context.Context, futures ...*result.Future[T]) ([]T, error) {
	if err := checkFutures(ctx, futures); err != nil {
		return nil, err
	}
	values := make([]T, len(futures))
	var errs []error
	var interrupted error
	for i, future := range futures {
		if interrupted != nil && !future.Status().Final() {
			continue
		}
		value, err := future.Get(ctx)
		if err != nil && ctx.Err() != nil {
			if !future.Status().Final() {
				interrupted = err
				continue
			}
			value, err = future.Get(ctx) // the first error may have been the wait's
		}
		if values[i] = value; err != nil {
			errs = append(errs, fmt.Errorf("scope: future %d: %w", i, err))
		}
	}
	return values, errors.Join(append(errs, interrupted)...)
}

// Any waits until one of the futures has ended, well or badly, and returns its
// index and its result. Of those that have ended already it takes the first. If
// ctx ends before any does, the index is -1.
//
// It takes at most 65,535 futures. A task that waits here gives up its place, as
// in executor.Blocking.
func Any[T any](ctx context.Context, futures ...*result.Future[T]) (index int, value T, err error) {
	if err := checkFutures(ctx, futures); err != nil {
		return -1, value, err
	}
	if n := len(futures); n < 1 || n > maxAny {
		return -1, value, fmt.Errorf("scope: Any was given %d futures; it takes from 1 to %d", n, maxAny)
	}
	index = slices.IndexFunc(futures, func(f *result.Future[T]) bool { return f.Status().Final() })
	if index < 0 {
		if index = awaitOne(ctx, futures); index == len(futures) {
			return -1, value, task.Reason(ctx)
		}
	}
	value, err = futures[index].Get(ctx)
	return index, value, err
}

// awaitOne returns len(futures) if ctx ends first. It selects, because a callback
// on each future would stay with the losers after every call.
func awaitOne[T any](ctx context.Context, futures []*result.Future[T]) int {
	receive := func(done <-chan struct{}) reflect.SelectCase {
		return reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(done)}
	}
	cases := make([]reflect.SelectCase, 0, len(futures)+1)
	for _, future := range futures {
		cases = append(cases, receive(future.Done()))
	}
	defer task.Yield(ctx)()
	index, _, _ := reflect.Select(append(cases, receive(ctx.Done())))
	return index
}

func checkFutures[T any](ctx context.Context, futures []*result.Future[T]) error {
	if ctx == nil {
		return task.ErrNilContext
	}
	if i := slices.Index(futures, nil); i >= 0 {
		return fmt.Errorf("scope: futures[%d] is nil", i)
	}
	return nil
}
