package executor

import (
	"context"
	"errors"
	"sync"

	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/result"
)

// Local keeps a value, such as a buffer or a connection, for each worker.
//
// A value is leased to a task until the task ends, so no two tasks share one.
// A worker has more than one only if its tasks overlap, as a waiter and its
// child do. A Local lasts as long as its executor: make it once, at start-up.
type Local[T any] struct {
	ex      *Executor
	open    func(context.Context) (T, error)
	onClose func(T) error

	mu     sync.Mutex
	free   map[int][]T // by worker ID; 0 is for tasks that run on none
	leases map[*task.Task]*lease[T]
}

type lease[T any] struct {
	mu    sync.Mutex
	value T
	held  bool
	ended bool
}

var errNotInTask = errors.New("heddle: Local.Get needs the context of a running task of its executor")

// NewLocal returns a Local whose values are made by open, on first use. A
// value's onClose, which may be nil, is called when its worker is removed by
// Resize or Shutdown and its lease has ended. An error from onClose goes to
// Config.OnError.
func NewLocal[T any](ex *Executor, open func(context.Context) (T, error), onClose func(T) error) (*Local[T], error) {
	if err := ex.checkPlugin("NewLocal: open", open == nil); err != nil {
		return nil, err
	}
	l := &Local[T]{ex: ex, open: open, onClose: onClose, free: map[int][]T{}, leases: map[*task.Task]*lease[T]{}}
	ex.mu.Lock()
	defer ex.mu.Unlock()
	if ex.phase.Load() == stopped {
		return nil, ex.faultError("NewLocal", result.ErrShutdown)
	}
	ex.onRemoval = append(ex.onRemoval, l.closeAbove)
	return l, nil
}

// Get returns the value of the task that ctx belongs to, the same at each
// call. It must not be used after the task's function has returned.
func (l *Local[T]) Get(ctx context.Context) (T, error) {
	var zero T
	if ctx == nil {
		return zero, task.ErrNilContext
	}
	t := task.Caller(ctx)
	if t == nil || t.Host != &l.ex.host {
		return zero, errNotInTask
	}
	id := t.Load().Worker()
	own := l.leaseOf(t, id)
	own.mu.Lock()
	defer own.mu.Unlock()
	if own.ended {
		return zero, errNotInTask
	}
	if !own.held {
		value, ok := l.takeFree(id)
		if !ok {
			var err error
			if value, err = l.open(ctx); err != nil {
				return zero, err
			}
		}
		own.value, own.held = value, true
	}
	return own.value, nil
}

func (l *Local[T]) leaseOf(t *task.Task, id int) *lease[T] {
	l.mu.Lock()
	defer l.mu.Unlock()
	own := l.leases[t]
	if own == nil {
		own = new(lease[T])
		if t.AtEnd(func() { l.giveBack(t, id, own) }) {
			l.leases[t] = own
		} else {
			own.ended = true
		}
	}
	return own
}

func (l *Local[T]) takeFree(id int) (value T, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	free := l.free[id]
	if len(free) == 0 {
		return value, false
	}
	last := len(free) - 1
	value, free[last] = free[last], value
	l.free[id] = free[:last]
	return value, true
}

// maxFree bounds what a worker keeps after a burst of overlapping tasks.
const maxFree = 8

func (l *Local[T]) giveBack(t *task.Task, id int, own *lease[T]) {
	own.mu.Lock()
	own.ended = true
	own.mu.Unlock()

	l.mu.Lock()
	delete(l.leases, t)
	keep := own.held && id <= l.ex.Workers() && len(l.free[id]) < maxFree
	if keep {
		l.free[id] = append(l.free[id], own.value)
	}
	l.mu.Unlock()
	if own.held && !keep {
		l.close(own.value)
	}
}

// closeAbove closes the free values of the workers past size; with 0, all.
func (l *Local[T]) closeAbove(size int) {
	var values []T
	l.mu.Lock()
	for id, free := range l.free {
		if id > size || size == 0 {
			values = append(values, free...)
			delete(l.free, id)
		}
	}
	l.mu.Unlock()
	for _, value := range values {
		l.close(value)
	}
}

func (l *Local[T]) close(value T) {
	if l.onClose == nil {
		return
	}
	const who = "closing a Local value"
	ctx := context.Background()
	// On this goroutine, a Goexit would leave a task half ended.
	var closer sync.WaitGroup
	closer.Go(func() {
		l.ex.guard(ctx, func() string { return who }, func() {
			if err := l.onClose(value); err != nil {
				l.ex.report(ctx, l.ex.faultError(who, err))
			}
		})
	})
	closer.Wait()
}
