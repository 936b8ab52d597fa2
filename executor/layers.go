package executor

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

// window shows values until it is closed.
type window struct {
	uncancelled
	shown atomic.Pointer[context.Context]
}

func openWindow(values context.Context) *window {
	w := new(window)
	w.shown.Store(&values)
	return w
}

func (w *window) close() { w.shown.Store(nil) }

func (w *window) Value(key any) any {
	if values := w.shown.Load(); values != nil {
		return (*values).Value(key)
	}
	return nil
}

// layer is one observer's values over those of under.
type layer struct {
	uncancelled
	owner        *Observer
	added, under context.Context
}

func (l *layer) Value(key any) any {
	if value := l.added.Value(key); value != nil {
		return value
	}
	return l.under.Value(key)
}

func withLayer(values context.Context, owner *Observer, added context.Context) context.Context {
	return &layer{owner: owner, added: added, under: withoutLayer(values, owner)}
}

func withoutLayer(values context.Context, owner *Observer) context.Context {
	top, ok := values.(*layer)
	switch {
	case !ok:
		return values
	case top.owner == owner:
		return top.under
	}
	return &layer{owner: top.owner, added: top.added, under: withoutLayer(top.under, owner)}
}
