package execnats

import (
	"context"

	"github.com/heddle/heddle/result"
)

// Handle is a future that also identifies and cancels its task.
type Handle[R any] struct {
	future *result.Future[R]
	waiter *waiter // nil if the task was refused before it had an ID
}

// Future returns the handle's future, for code that takes one.
func (h *Handle[R]) Future() *result.Future[R] { return h.future }

// Get waits for the task's result, as [result.Future.Get] does.
func (h *Handle[R]) Get(ctx context.Context) (R, error) { return h.future.Get(ctx) }

// Done is closed when the future has ended.
func (h *Handle[R]) Done() <-chan struct{} { return h.future.Done() }

// Status is Created until the future ends.
func (h *Handle[R]) Status() result.Status { return h.future.Status() }

// ID returns the task's ID, which [Current] and [DeadLetter] also show.
func (h *Handle[R]) ID() string {
	if h.waiter == nil {
		return ""
	}
	return h.waiter.id
}

// Cancel ends the task as Cancelled, unless it or its future has ended.
// A queued task is removed. A running one has its context ended, and what it
// returns is dropped.
// An error means that the server could not be reached, and the task may run.
func (h *Handle[R]) Cancel(ctx context.Context) error {
	if ctx == nil {
		return errNilContext
	}
	if h.Status().Final() {
		return nil
	}
	return h.waiter.cutOff(ctx, context.Canceled)
}
