package scope

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

// Results is a [Scope] whose tasks return values. Make one with [NewResults].
type Results[T any] struct {
	scope Scope

	mu     sync.Mutex
	values []T
}

// NewResults is [New] for tasks that return a T.
func NewResults[T any](ctx context.Context, ex *executor.Executor, opts ...Option) *Results[T] {
	return &Results[T]{scope: Scope{newGroup(ctx, ex, opts)}}
}

// Go adds fn as a task, as [Scope.Go] does, and keeps its value for Wait.
func (r *Results[T]) Go(ctx context.Context, fn func(context.Context) (T, error), opts ...executor.Option) {
	r.mu.Lock()
	index := len(r.values)
	r.values = append(r.values, *new(T))
	r.mu.Unlock()
	r.scope.Go(ctx, onSuccess(fn, func(value T) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.values[index] = value
	}), opts...)
}

// Wait is [Scope.Wait], and also returns one value for each call of Go, in the
// order of the calls. A task that did not succeed leaves the zero value.
func (r *Results[T]) Wait() ([]T, error) {
	err := r.scope.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clip(r.values), err
}

// Cancel ends the scope's context with cause, as [Scope.Cancel] does.
func (r *Results[T]) Cancel(cause error) { r.scope.Cancel(cause) }

// Context returns the context from which the tasks inherit their cancellation.
func (r *Results[T]) Context() context.Context { return r.scope.Context() }

// onSuccess returns a task that hands the value of fn to keep. A nil fn stays
// nil, for the executor to refuse.
func onSuccess[T any](fn func(context.Context) (T, error), keep func(T)) func(context.Context) error {
	if fn == nil {
		return nil
	}
	return func(ctx context.Context) error {
		value, err := fn(ctx)
		if err == nil {
			keep(value)
		}
		return err
	}
}

var errLost = errors.New("scope: another function succeeded first")

// First runs fns in a scope and returns the value of the first to succeed. It
// cancels the others, and waits for those that have started. If none succeeds,
// it returns all their errors. If one panics, the error is that panic even when
// another gave a value.
//
// With WithLimit(1) the functions are fallbacks, tried in order.
func First[T any](ctx context.Context, ex *executor.Executor, fns []func(context.Context) (T, error), opts ...Option) (T, error) {
	var winner T
	if len(fns) == 0 {
		return winner, fmt.Errorf("%w: scope: First needs at least one function", result.ErrRejected)
	}
	if i := slices.IndexFunc(fns, func(fn func(context.Context) (T, error)) bool { return fn == nil }); i >= 0 {
		return winner, fmt.Errorf("%w: scope: fns[%d] is nil", result.ErrRejected, i)
	}
	s := New(ctx, ex, append(slices.Clip(opts), KeepGoing())...)
	var once sync.Once
	won := false
	win := func(value T) {
		once.Do(func() { winner, won = value, true })
		s.Cancel(errLost)
	}
	for _, fn := range fns {
		s.Go(ctx, onSuccess(fn, win))
	}
	err := s.Wait()
	if won {
		err = panicIn(err)
	}
	return winner, err
}
