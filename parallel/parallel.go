// Package parallel has loops, a reduction, a sort, fork-join and streams that run
// on an executor and give the results of their serial forms.
//
// None needs tuning: work is divided as the loop learns what an item costs. A
// loop is one task, in which the caller takes part, and one more for each idle
// worker that joins it. So it obeys the executor's limit, and nests in tasks,
// scopes and other loops, even on one worker, as long as each passes its context
// on.
//
// The first error or panic stops a loop soon and is returned, a panic as a
// *result.PanicError. A loop returns only when every call that it started has.
// Its items may run in any order, or one after another, so they must not wait
// for each other.
//
// The package uses only the exported API of package executor.
package parallel

import (
	"context"

	"github.com/heddle/heddle/executor"
)

// For calls body for each i from 0 to n-1.
func For(ctx context.Context, ex *executor.Executor, n int, body func(ctx context.Context, i int) error, opts ...Option) error {
	l, err := newLoop(ctx, ex, call{"parallel.For", n, body == nil}, opts)
	if err != nil {
		return err
	}
	return l.run(ctx, func(ctx context.Context, lo, hi int) error {
		for i := lo; i < hi && l.wants(i); i++ {
			if err := body(ctx, i); err != nil {
				return err
			}
		}
		return nil
	})
}

// ForRange calls body for ranges [lo, hi) that cover 0 to n-1 without overlap.
// It saves the call for each item that [For] makes, which matters when an item
// takes a few nanoseconds.
func ForRange(ctx context.Context, ex *executor.Executor, n int, body func(ctx context.Context, lo, hi int) error, opts ...Option) error {
	l, err := newLoop(ctx, ex, call{"parallel.ForRange", n, body == nil}, opts)
	if err != nil {
		return err
	}
	l.ranged = true
	return l.run(ctx, body)
}

// ForEach calls body for each of items.
func ForEach[T any](ctx context.Context, ex *executor.Executor, items []T, body func(context.Context, T) error, opts ...Option) error {
	l, err := newLoop(ctx, ex, call{"parallel.ForEach", len(items), body == nil}, opts)
	if err != nil {
		return err
	}
	return l.run(ctx, func(ctx context.Context, lo, hi int) (err error) {
		for i := lo; err == nil && i < hi && l.wants(i); i++ {
			err = body(ctx, items[i])
		}
		return err
	})
}

// Map returns fn's result for each of items, in their order. With an error it
// returns no results.
func Map[T, R any](ctx context.Context, ex *executor.Executor, items []T, fn func(context.Context, T) (R, error), opts ...Option) ([]R, error) {
	l, err := newLoop(ctx, ex, call{"parallel.Map", len(items), fn == nil}, opts)
	if err != nil {
		return nil, err
	}
	results := make([]R, len(items))
	err = l.run(ctx, func(ctx context.Context, lo, hi int) (err error) {
		for i := lo; err == nil && i < hi && l.wants(i); i++ {
			results[i], err = fn(ctx, items[i])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

// Join calls a and b, at the same time if a worker is free, and returns when both
// have returned. If one fails, the other is cancelled or skipped, unless it is an
// a that has started.
//
// Inside a task, a Join that no other worker takes part in is two plain calls, so
// a recursion needs no cutoff to stay cheap.
func Join(ctx context.Context, ex *executor.Executor, a, b func(context.Context) error) error {
	return ex.Fork(ctx, a, b)
}
