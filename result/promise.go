package result

import (
	"context"
	"errors"
	"fmt"

	"github.com/heddle/heddle/internal/task"
)

// Promise is the writing end of a [Future] that no task computes. The zero
// value is ready for use, and must not be copied afterwards.
//
// The first call that settles a promise decides its result and reports true.
// A task that waits for the future gives up its place meanwhile, because any
// other task might be the one to settle it.
type Promise[T any] struct{ cell task.Cell[T] }

// NewPromise returns an unsettled promise.
func NewPromise[T any]() *Promise[T] { return new(Promise[T]) }

// Future returns the reading end.
func (p *Promise[T]) Future() *Future[T] { return (*Future[T])(&p.cell) }

// Resolve settles the promise as Completed.
func (p *Promise[T]) Resolve(value T) bool { return p.cell.Settle(task.Completed, value, nil) }

// Settle settles the promise with exactly this status, value and error, as
// when it mirrors a task that ran elsewhere. If status is not final, or does
// not agree with err, the promise is Failed with an error that says so.
func (p *Promise[T]) Settle(status Status, value T, err error) bool {
	if !status.Final() || (status == Completed) != (err == nil) {
		status, err = Failed, errors.Join(fmt.Errorf("heddle: Promise.Settle: status %v does not fit the error", status), err)
	}
	return p.cell.Settle(task.Status(status), value, err)
}

// Fail settles the promise with err. The status is Rejected, TimedOut or
// Cancelled if err matches [ErrRejected], context.DeadlineExceeded or
// context.Canceled, and otherwise Failed.
func (p *Promise[T]) Fail(err error) bool {
	status := task.Failed
	switch {
	case err == nil:
		err = errors.New("heddle: Promise.Fail: err is nil")
	case errors.Is(err, ErrRejected):
		status = task.Rejected
	case errors.Is(err, context.DeadlineExceeded):
		status = task.TimedOut
	case errors.Is(err, context.Canceled):
		status = task.Cancelled
	}
	var zero T
	return p.cell.Settle(status, zero, err)
}
