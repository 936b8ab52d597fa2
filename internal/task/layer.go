package task

import (
	"context"
	"sync/atomic"
	"time"
)

// An observer derives a context from the submitter's, as is usual in Go. Kept
// as it is, that would chain each task's span to the one before, for ever. So
// the observer derives from a window that is then closed, which leaves a layer
// with its own values alone, and a task keeps one layer for each observer.

// uncancelled is the part of a context that carries only values.
type uncancelled struct{}

func (uncancelled) Deadline() (time.Time, bool) { return time.Time{}, false }
func (uncancelled) Done() <-chan struct{}       { return nil }
func (uncancelled) Err() error                  { return nil }

// Window shows a task's values until it is closed.
type Window struct {
	uncancelled
	shown atomic.Pointer[Task]
}

// Value implements context.Context.
func (w *Window) Value(key any) any {
	if t := w.shown.Load(); t != nil {
		return t.Values().Value(key)
	}
	return nil
}

// Owner identifies an observer of an executor by its address.
type Owner struct{ _ byte }

// layer is one observer's values over those of under.
type layer struct {
	uncancelled
	owner        *Owner
	added, under context.Context
}

func (l *layer) Value(key any) any {
	if value := l.added.Value(key); value != nil {
		return value
	}
	return l.under.Value(key)
}

// OpenWindow returns a window on t, which has a History.
func (t *Task) OpenWindow() *Window {
	w := new(Window)
	w.shown.Store(t)
	return w
}

// Close gives the task the values that owner added to w, if there are any.
func (w *Window) Close(added context.Context, owner *Owner) {
	t := w.shown.Swap(nil)
	if added != nil && added != context.Context(w) {
		t.History().observed.Store(&layer{owner: owner, added: added, under: withoutLayer(t.Values(), owner)})
	}
}

func withoutLayer(values context.Context, owner *Owner) context.Context {
	top, ok := values.(*layer)
	switch {
	case !ok:
		return values
	case top.owner == owner:
		return top.under
	}
	return &layer{owner: top.owner, added: top.added, under: withoutLayer(top.under, owner)}
}

// afterlife is a task without its cancellation.
type afterlife Task

func (*afterlife) Deadline() (time.Time, bool) { return uncancelled{}.Deadline() }
func (*afterlife) Done() <-chan struct{}       { return nil }
func (*afterlife) Err() error                  { return nil }
func (a *afterlife) String() string            { return (*Task)(a).String() }

func (a *afterlife) Value(key any) any {
	if key == causeKey {
		return nil
	}
	return (*Task)(a).Value(key)
}

// WithoutCancel is context.WithoutCancel(t), with no allocation.
func (t *Task) WithoutCancel() context.Context { return (*afterlife)(t) }
