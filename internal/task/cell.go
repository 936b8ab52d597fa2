package task

import (
	"context"
	"errors"
)

// ErrNilContext is the error for a nil context.
var ErrNilContext = errors.New("heddle: ctx is nil")

// Cell is a task together with its value. A result.Future is a Cell under
// another name, so that both cost one allocation.
type Cell[T any] struct {
	task  Record
	fn    func(context.Context) (T, error)
	value T
}

// NewCell returns a cell whose task runs fn.
func NewCell[T any](fn func(context.Context) (T, error)) *Cell[T] {
	c := &Cell[T]{fn: fn}
	if c.task.Open(nil, nil); fn != nil {
		c.task.Body = c
	}
	return c
}

// Task returns the cell's task.
func (c *Cell[T]) Task() *Task { return &c.task.Task }

// Run implements Body.
func (c *Cell[T]) Run(ctx context.Context) (err error) {
	c.value, err = c.fn(ctx)
	return err
}

// Code implements Body.
func (c *Cell[T]) Code() uintptr { return codeOf(&c.fn) }

// Drop implements Body.
func (c *Cell[T]) Drop() { c.fn = nil }

// Settle ends a cell that no executor runs. Only the first call has an effect,
// and reports true.
func (c *Cell[T]) Settle(status Status, value T, err error) bool {
	if c.task.Set(Taken).Has(Taken) {
		return false
	}
	c.value = value
	c.task.End(status, err)
	return true
}

// Get waits for the cell's value.
func (c *Cell[T]) Get(ctx context.Context) (T, error) {
	if err := c.task.Wait(ctx); err != nil {
		var zero T
		return zero, err
	}
	return c.value, c.task.Result()
}

// Wait returns nil when t has ended, or why it stopped waiting for that.
func (t *Task) Wait(ctx context.Context) error {
	switch state := t.Load(); {
	case ctx == nil:
		return ErrNilContext
	case state.Ended():
		return nil
	case state.Status() == Created: // a promise, or a task that is not submitted yet
		Sleep(ctx, t.Finished())
	default:
		t.Host.Await(ctx, t)
	}
	if t.Load().Ended() {
		return nil
	}
	<-ctx.Done()
	return Reason(ctx)
}

// Sleep waits for done or for the end of ctx. Any task might be the one to
// close done, so a task that waits here gives up its place.
func Sleep(ctx context.Context, done <-chan struct{}) {
	if ctx.Err() != nil {
		return
	}
	defer Yield(ctx)()
	select {
	case <-done:
	case <-ctx.Done():
	}
}
