// Package scope runs groups of tasks that are cancelled and waited for together.
//
// A [Scope] is what errgroup.Group is to goroutines, for the tasks of an
// executor: they obey its limit, show in its stats and reach its observers.
// Scopes nest freely in tasks, loops and each other, even on one worker.
//
// [Results] and [First] are scopes whose tasks return values. [All] and [Any]
// wait for futures. [Latch] and [Barrier] let tasks wait for each other without
// holding a worker.
package scope

import (
	"context"
	"errors"
	"fmt"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/result"
)

// Scope is a group of tasks with one context. By default the first error
// cancels the rest. Make one with [New] or [Run]; its methods may be called from
// any goroutine.
type Scope struct{ group task.Group }

// New returns a scope that ends with ctx. Inside a task, pass the task's
// context. The caller must call [Scope.Wait], which [Run] cannot forget.
//
// With a bad argument the scope runs nothing, and Wait returns the reason.
func New(ctx context.Context, ex *executor.Executor, opts ...Option) *Scope {
	return &Scope{newGroup(ctx, ex, opts)}
}

func newGroup(ctx context.Context, ex *executor.Executor, opts []Option) task.Group {
	config, err := resolve(opts)
	switch {
	case ctx == nil:
		return refuse(context.Background(), errors.New("ctx is nil"))
	case ex == nil || ex.Context() == nil:
		return refuse(ctx, errors.New("the executor is nil or was not made by executor.New"))
	case err != nil:
		return refuse(ctx, err)
	}
	return ex.Context().Value(task.HostKey{}).(*task.Host).NewGroup(ctx, config)
}

// Go adds fn to the scope as a task. Its error, its panic, or its refusal by the
// executor goes to [Scope.Wait].
//
// ctx says who is calling, and gives the task its values and parent span: a task
// that adds another passes its own context. Cancellation comes from the scope
// alone. Go may wait for room in the executor's queues or under [WithLimit].
// After Wait has returned, Go runs nothing and reports an error to the
// executor's OnError.
func (s *Scope) Go(ctx context.Context, fn func(context.Context) error, opts ...executor.Option) {
	s.engine().Go(ctx, fn, opts)
}

// Wait returns when every task has ended, those added meanwhile too, and then
// ends the scope's context. The calling goroutine may run some of the tasks.
//
// It returns the first error that does not merely follow from a cancellation,
// or with [KeepGoing] all of them. A panic is joined to an earlier error, as a
// *result.PanicError. It returns nil only if every task ran and returned nil.
// It may be called again, but not by one of the scope's own tasks.
func (s *Scope) Wait() error { return s.engine().Wait() }

// Cancel ends the scope's context with cause, or with context.Canceled if that
// is nil. Tasks that have not started never will.
func (s *Scope) Cancel(cause error) { s.engine().Cancel(cause) }

// Context returns the context from which the tasks inherit their cancellation.
func (s *Scope) Context() context.Context { return s.engine().Context() }

// engine catches a zero Scope, which a user of errgroup.Group may expect to work.
func (s *Scope) engine() task.Group {
	if s.group == nil {
		return refuse(context.Background(), errors.New("a zero value has no executor; use New or NewResults"))
	}
	return s.group
}

// refused stands in for the group of a scope that had a bad argument.
type refused struct{ ctx context.Context }

func refuse(ctx context.Context, reason error) refused {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	cancel(fmt.Errorf("%w: scope: %w", result.ErrRejected, reason))
	return refused{ctx}
}

func (refused) Go(context.Context, func(context.Context) error, []task.Option) {}

func (refused) Cancel(error)               {}
func (r refused) Wait() error              { return context.Cause(r.ctx) }
func (r refused) Context() context.Context { return r.ctx }
