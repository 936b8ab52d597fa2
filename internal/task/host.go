package task

import (
	"context"
	"sync"
	"sync/atomic"
)

// Scheduler is what this package, result and scope need of an executor.
type Scheduler interface {
	// Await returns when t has ended or ctx has.
	Await(ctx context.Context, t *Task)
	// Expire ends t if it has not started and its context is over.
	Expire(t *Task)
	// Yield gives up the place of the running task t until resume is called.
	Yield(t *Task) (resume func())
	// NewGroup starts a group of tasks that ends with ctx.
	NewGroup(ctx context.Context, config GroupConfig) Group
}

// Group is the engine of a scope. Package scope documents the methods.
type Group interface {
	Go(ctx context.Context, fn func(context.Context) error, opts []Option)
	Wait() error
	Cancel(cause error)
	Context() context.Context
}

// GroupConfig is documented by the options of package scope.
type GroupConfig struct {
	Name      string
	Limit     int
	KeepGoing bool
	Options   []Option
}

// Host is an executor as its tasks see it.
type Host struct {
	Scheduler
	Clock Clock
	// TimesAll gives every task a History.
	TimesAll bool

	cause atomic.Pointer[error]
	_     [64]byte // every task reads cause, so it shares no line with a lock

	shelves [16]shelf
}

// HostKey is the key under which an executor's own context holds its *Host.
type HostKey struct{}

// shelf lists some of the signals of a host's unfinished tasks.
type shelf struct {
	mu    sync.Mutex
	first *signal
	_     [48]byte
}

// Abort ends the context of every task of h, now and later.
func (h *Host) Abort(cause error) {
	h.cause.Store(&cause)
	var open []*signal
	for i := range h.shelves {
		shelf := &h.shelves[i]
		shelf.mu.Lock()
		for s := shelf.first; s != nil; s = s.next {
			open = append(open, s)
		}
		shelf.mu.Unlock()
	}
	for _, s := range open {
		s.cancel(cause)
	}
}

// Aborted reports whether Abort has been called.
func (h *Host) Aborted() bool { return h.cause.Load() != nil }

func (h *Host) abortCause() error {
	if cause := h.cause.Load(); cause != nil {
		return *cause
	}
	return nil
}

func (h *Host) shelve(s *signal, worker int) {
	shelf := &h.shelves[worker%len(h.shelves)]
	shelf.mu.Lock()
	defer shelf.mu.Unlock()
	s.shelf, s.next = shelf, shelf.first
	if s.next != nil {
		s.next.prev = s
	}
	shelf.first = s
}

func (sh *shelf) remove(s *signal) {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	if s.prev == nil {
		sh.first = s.next
	} else {
		s.prev.next = s.next
	}
	if s.next != nil {
		s.next.prev = s.prev
	}
	s.prev, s.next = nil, nil
}

// Yield gives up the place of the task that ctx belongs to, if there is one,
// until resume is called.
func Yield(ctx context.Context) (resume func()) {
	if t := Caller(ctx); t != nil {
		return t.Host.Yield(t)
	}
	return func() {}
}
