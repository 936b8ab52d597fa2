package execnats

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/heddle/heddle/result"
)

// waiter is the producer's side of a submitted task. It settles the future.
type waiter struct {
	fleet  *Fleet
	id     string
	settle func(status result.Status, value []byte, err error)

	// Set by submit, before anything can cut the task off.
	route    route
	sequence uint64 // 0 if another submission stored the task

	// cutting is read-locked while the task is cut off, so that its future does not
	// say Cancelled while a worker could still fetch it.
	cutting sync.RWMutex
	// announced belongs to the feed. Only the first ending may wait for cutting,
	// or a later one could overtake it.
	announced bool

	mu       sync.Mutex
	stored   bool // route and sequence are set
	settled  bool
	cleanups []func()
}

// submit stores s, and arranges for the future to be settled.
func (w *waiter) submit(ctx context.Context, s *submission) {
	f, o := w.fleet, s.options
	w.route = s.route
	var sources []context.Context
	if !o.Detached {
		sources = append(sources, ctx)
	}
	if o.Cancellation != nil {
		sources = append(sources, o.Cancellation)
	}
	for _, source := range sources {
		if source.Err() != nil {
			w.fail(reasonOf(source))
			return
		}
	}
	if err := w.store(ctx, s); err != nil {
		w.fail(err)
		return
	}
	w.mu.Lock()
	w.stored = true
	w.mu.Unlock()

	deadline := s.envelope.deadline()
	for _, source := range sources {
		if source.Done() == nil {
			continue
		}
		// A deadline that the task carries is the worker's to enforce first.
		own, limited := source.Deadline()
		carried := limited && !deadline.IsZero() && !deadline.After(own)
		stop := context.AfterFunc(source, func() {
			if !carried || !errors.Is(source.Err(), context.DeadlineExceeded) {
				f.spawn(func() { w.withdraw(reasonOf(source)) })
			}
		})
		w.atEnd(func() { stop() })
	}
	if !deadline.IsZero() {
		timer := time.AfterFunc(time.Until(deadline.Add(deadlineGrace)), func() {
			f.spawn(func() { w.withdraw(context.DeadlineExceeded) })
		})
		w.atEnd(func() { timer.Stop() })
	}
	if parent := deliveryOf(ctx); parent != nil {
		w.atEnd(parent.lendRoom())
	}
}

func (w *waiter) store(ctx context.Context, s *submission) error {
	lookups := ctx
	if s.options.Detached {
		lookups = context.WithoutCancel(ctx)
	}
	// The feed comes first, so that no outcome falls between it and the lookup.
	if err := w.fleet.await(lookups, w); err != nil {
		return refusal(err)
	}
	ended, err := s.earlierOutcome(lookups)
	if ended != nil {
		w.receive(*ended)
	} else if err == nil {
		w.sequence, err = s.store(ctx)
	}
	return err
}

func reasonOf(ctx context.Context) error {
	if cause := context.Cause(ctx); !errors.Is(cause, ctx.Err()) {
		return fmt.Errorf("%w: %w", ctx.Err(), cause)
	}
	return context.Cause(ctx)
}

func statusOf(err error) result.Status {
	switch {
	case errors.Is(err, result.ErrRejected):
		return result.Rejected
	case errors.Is(err, ErrUnconfirmed):
	case errors.Is(err, context.DeadlineExceeded):
		return result.TimedOut
	case errors.Is(err, context.Canceled):
		return result.Cancelled
	}
	return result.Failed
}

// receive settles the future with a stored ending.
func (w *waiter) receive(e ending) { w.end(e.status, e.value, e.err) }

// findEnding returns the first ending that was stored for the task, or nil.
func (w *waiter) findEnding(ctx context.Context) (*ending, error) {
	outcome, err := w.fleet.findOutcome(ctx, w.id)
	if err != nil || w.route.key != noKey {
		return outcome, err
	}
	receipt, err := w.fleet.findReceipt(ctx, w.id, shelfOf(w.id, w.sequence, true))
	if err != nil || outcome == nil || receipt != nil && receipt.sequence < outcome.sequence {
		return receipt, err
	}
	return outcome, nil
}

// fail settles the future in this process alone.
func (w *waiter) fail(err error) { w.end(statusOf(err), nil, err) }

func (w *waiter) end(status result.Status, value []byte, err error) {
	w.mu.Lock()
	if w.settled {
		w.mu.Unlock()
		return
	}
	cleanups := w.cleanups
	w.settled, w.cleanups = true, nil
	w.mu.Unlock()
	for _, cleanup := range cleanups {
		cleanup()
	}
	w.fleet.forget(w)
	w.settle(status, value, err)
}

func (w *waiter) atEnd(cleanup func()) {
	w.mu.Lock()
	settled := w.settled
	if !settled {
		w.cleanups = append(w.cleanups, cleanup)
	}
	w.mu.Unlock()
	if settled {
		cleanup()
	}
}

// await registers w, and makes sure that a feed brings its outcome.
func (f *Fleet) await(ctx context.Context, w *waiter) error {
	if err := f.follow(ctx, originOf(w.id)); err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return ErrClosed
	}
	f.waiters[w.id] = append(f.waiters[w.id], w)
	return nil
}

func (f *Fleet) forget(w *waiter) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if rest := slices.DeleteFunc(f.waiters[w.id], func(other *waiter) bool { return other == w }); len(rest) > 0 {
		f.waiters[w.id] = rest
	} else {
		delete(f.waiters, w.id)
	}
}
