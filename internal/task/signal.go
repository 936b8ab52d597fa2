package task

import (
	"context"
	"time"
)

// signal is the real cancellable context of a task. Most tasks never need one:
// it is made at the first call of Done, or when the context ends early.
type signal struct {
	context.Context
	cancel   context.CancelCauseFunc
	deadline time.Time // kept, so that Deadline does not walk up the parents

	stopTimer   context.CancelFunc
	stopFurther func() bool

	// Under shelf.mu.
	shelf      *shelf
	prev, next *signal
}

// causeKey is the key by which package context finds a cancellable context
// behind a custom one. A task that answers it gets context.Cause right, and
// its derived contexts cost no goroutine.
var causeKey = func() any {
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	probe := &keyProbe{Context: ended}
	_ = context.Cause(probe)
	return probe.key
}()

type keyProbe struct {
	context.Context
	key any
}

func (p *keyProbe) Value(key any) any {
	p.key = key
	return nil
}

// signal returns t's signal, made if need be, and ended if t's context is.
func (t *Task) signal() *signal {
	x := t.Extra()
	s := x.signal.Load()
	if s == nil || !t.Load().Has(signalled) {
		s = t.makeSignal(x)
	}
	if s.Err() == nil && t.Over() {
		t.catchUp(s)
	}
	return s
}

func (t *Task) makeSignal(x *Extra) *signal {
	x.mu.Lock()
	defer x.mu.Unlock()
	if s := x.signal.Load(); s != nil {
		return s
	}
	s := &signal{Context: context.Background()}
	s.deadline, _ = t.Deadline()
	// Once watched is set, the ending waits for x.mu and then closes s.
	if state := t.Set(watched); state.Ended() {
		s.Context, s.cancel = context.WithCancelCause(s.Context)
		s.cancel(first(x.cause, ErrReturned))
	} else {
		t.connect(s, x.cause)
		t.Host.shelve(s, state.Worker())
	}
	x.signal.Store(s)
	t.Set(signalled)
	return s
}

// connect makes s end with each thing that ends t's context.
func (t *Task) connect(s *signal, stopCause error) {
	// An earlier Stop came first, whatever has happened to the source since.
	if stopCause == nil {
		if source := t.Source(); source != nil {
			s.Context = source
		}
		if deadline := t.ownDeadline(); !deadline.IsZero() {
			s.Context, s.stopTimer = context.WithDeadline(s.Context, deadline)
		}
	}
	s.Context, s.cancel = context.WithCancelCause(s.Context)
	if stopCause != nil {
		s.cancel(stopCause)
	} else if further := t.Cancellation; further != nil {
		s.stopFurther = context.AfterFunc(further, func() { s.cancel(context.Cause(further)) })
	}
}

// catchUp ends s for a reason that has not reached it yet.
func (t *Task) catchUp(s *signal) {
	cause := t.stopCause()
	if cause == nil && t.Cancellation != nil {
		cause = context.Cause(t.Cancellation)
	}
	if cause == nil && t.Load().Ended() {
		cause = ErrReturned
	}
	// What is left is a deadline, whose own timer is about to fire.
	if cause != nil {
		s.cancel(cause)
	}
}

// close frees everything that s holds on to.
func (s *signal) close(cause error) {
	s.cancel(cause)
	if s.stopTimer != nil {
		s.stopTimer()
	}
	if s.stopFurther != nil {
		s.stopFurther()
	}
	if s.shelf != nil {
		s.shelf.remove(s)
	}
}
