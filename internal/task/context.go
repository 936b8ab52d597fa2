package task

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// ErrReturned is the cause of a context whose function has returned.
var ErrReturned = fmt.Errorf("%w: the task or scope that owns this context has returned; "+
	"submit with executor.Detached() to outlive it", context.Canceled)

// Deadline implements context.Context.
func (t *Task) Deadline() (time.Time, bool) {
	if t.Load().Has(signalled) {
		deadline := t.extra.Load().signal.Load().deadline
		return deadline, !deadline.IsZero()
	}
	deadline := t.ownDeadline()
	if source := t.Source(); source != nil {
		if inherited, ok := source.Deadline(); ok {
			deadline = Earlier(deadline, inherited)
		}
	}
	return deadline, !deadline.IsZero()
}

// Done implements context.Context.
func (t *Task) Done() <-chan struct{} { return t.signal().Done() }

// Err implements context.Context. It asks the signal only once there is
// something to say, so that the answer never changes afterwards.
func (t *Task) Err() error {
	if !t.Over() {
		return nil
	}
	return t.signal().Err()
}

// Value implements context.Context.
func (t *Task) Value(key any) any {
	if _, ok := key.(selfKey); ok {
		return t
	}
	if key == causeKey {
		return t.signal().Value(key)
	}
	return t.Values().Value(key)
}

// String keeps fmt from reading the record's fields while they change.
func (*Task) String() string { return "heddle.TaskContext" }

// Values returns a context that has t's values and does not refer to t. Its
// cancellation means nothing.
func (t *Task) Values() context.Context {
	if history := t.History(); history != nil {
		if layer := history.observed.Load(); layer != nil {
			return layer
		}
	}
	return t.values
}

// Source returns the context whose cancellation t inherits, or nil.
func (t *Task) Source() context.Context {
	switch {
	case t.Load().Has(foreignContext):
		return t.values
	case t.parent != nil:
		return t.parent
	}
	return nil
}

// Over reports whether t's context has ended. It allocates nothing while the
// answer is no.
func (t *Task) Over() bool {
	for ; t != nil; t = t.parent {
		s := t.Load()
		if s&statusMask >= State(Completed) || t.Host.cause.Load() != nil {
			return true
		}
		if s&(stopped|Limited|signalled) != 0 {
			if s.Has(stopped) || s.Has(Limited) && t.pastLimit() {
				return true
			}
			if s.Has(signalled) {
				return t.extra.Load().signal.Load().Err() != nil
			}
		}
		if s&foreignContext != 0 {
			return t.values.Err() != nil
		}
	}
	return false
}

// Sharpen makes Over cheaper from now on, at the cost of a real context.
func (t *Task) Sharpen() {
	if !t.Load().Has(signalled) {
		t.signal()
	}
}

// MayBeOver is a cheaper Over for a task that has not ended. False is certain.
func (t *Task) MayBeOver() bool {
	return t.Load()&(stopped|Limited|signalled|foreignContext) != 0 || t.parent != nil || t.Host.cause.Load() != nil
}

func (t *Task) pastLimit() bool {
	return t.Cancellation != nil && t.Cancellation.Err() != nil || t.pastDeadline()
}

func (t *Task) pastDeadline() bool {
	deadline := t.ownDeadline()
	return !deadline.IsZero() && time.Until(deadline) <= 0
}

// ownDeadline is the earlier of t's deadline and the end of its timeout.
func (t *Task) ownDeadline() time.Time {
	// With retries, the timeout is on each attempt's own record.
	if t.Timeout > 0 && t.Retry == nil {
		if started := t.History().Started.Load(); started != 0 {
			return Earlier(t.Spec.Deadline, t.Host.Clock.Time(started).Add(t.Timeout))
		}
	}
	return t.Spec.Deadline
}

// Earlier takes the zero time as "never".
func Earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// Stop ends t's context with cause, unless it has ended already.
func (t *Task) Stop(cause error) {
	if cause == nil {
		cause = context.Canceled
	}
	x := t.Extra()
	x.mu.Lock()
	if x.cause == nil && !t.Load().Ended() {
		x.cause = cause
	}
	x.mu.Unlock()
	if t.Set(stopped).Has(signalled) {
		t.signal()
	}
}

// Reasons returns why t's context has ended: by cancellation, by time, or
// both. Each is nil or matches its error in package context.
func (t *Task) Reasons() (cancelled, timedOut error) {
	note := func(err error) {
		switch {
		case err == nil:
		case errors.Is(Kind(err), context.DeadlineExceeded):
			timedOut = first(timedOut, err)
		default:
			cancelled = first(cancelled, err)
		}
	}
	if cause := t.stopCause(); cause != nil {
		note(withCause(context.Canceled, cause))
	}
	if source := t.Source(); source != nil {
		note(Reason(source))
	}
	if t.Cancellation != nil {
		note(Reason(t.Cancellation))
	}
	if t.pastDeadline() {
		note(context.DeadlineExceeded)
	}
	return cancelled, timedOut
}

// stopCause returns what Stop or the host's Abort was given.
func (t *Task) stopCause() error {
	var cause error
	if t.Load().Has(stopped) {
		x := t.extra.Load()
		x.mu.Lock()
		cause = x.cause
		x.mu.Unlock()
	}
	return first(cause, t.Host.abortCause())
}

func first(a, b error) error {
	if a != nil {
		return a
	}
	return b
}
