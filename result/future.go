package result

import (
	"context"

	"github.com/heddle/heddle/internal/task"
)

// Future is the result of a task or a [Promise], which may not be there yet.
// Any number of goroutines may use it. Get one from executor.Submit or
// [Promise.Future]: a zero Future never ends.
type Future[T any] task.Cell[T]

func (f *Future[T]) cell() *task.Cell[T] { return (*task.Cell[T])(f) }

// Get waits for the result. If ctx ends first, Get returns an error that
// matches ctx.Err() and its cause, and may be called again.
//
// Inside a task, pass the task's context or one derived from it: that is what
// lets the awaited task run in the waiter's place, so that nesting cannot
// deadlock. If a task waits with its own context for a child that runs in its
// place, Get returns when the child does.
func (f *Future[T]) Get(ctx context.Context) (T, error) { return f.cell().Get(ctx) }

// Done returns a channel that is closed when the result is there. A task that
// receives from it keeps its place, so inside a task prefer [Future.Get].
func (f *Future[T]) Done() <-chan struct{} {
	t := f.cell().Task()
	t.Watch()
	return t.Finished()
}

// Status returns the status of the task. A promise is Created until it is
// settled.
func (f *Future[T]) Status() Status {
	t := f.cell().Task()
	t.Notice()
	return Status(t.Load().Status())
}
