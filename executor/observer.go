package executor

import (
	"context"
	"errors"
	"fmt"

	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/result"
)

// Observer sees the tasks of an executor. Its methods are called concurrently,
// under no lock, and delay the task for as long as they take. A panic in one
// goes to Config.OnError, and the task goes on.
type Observer interface {
	// TaskStarted is called once, on the task's goroutine, just before its
	// function first runs. It is not called for a task that never runs.
	//
	// ctx has the submitter's values, during this call only. Return ctx, or a
	// context derived from it to give the task more values, such as a span.
	// Those replace what this observer gave to the submitting task, so that a
	// chain of tasks holds constant memory.
	TaskStarted(ctx context.Context, info Info) context.Context

	// TaskEnded is called once for every submission, refused ones too, on the
	// goroutine that ends it. ctx has the task's values and is not cancelled.
	// If the task never ran, info.StartedAt is zero and those values are the
	// submitter's. The future may be ready before this call.
	TaskEnded(ctx context.Context, info Info)
}

// ScopeObserver is an [Observer] that also sees scopes. A scope is not a task:
// its Info has only Executor, Name, the times, Status and Err. The Info of each
// of its tasks has the scope's context, with the values added here.
type ScopeObserver interface {
	Observer
	// ScopeStarted is called by scope.New, and is otherwise like TaskStarted.
	ScopeStarted(ctx context.Context, info Info) context.Context
	// ScopeEnded is called once, by the scope's Wait.
	ScopeEnded(ctx context.Context, info Info)
}

// RetryObserver is an [Observer] that also sees the attempts of a task with
// [WithRetry]. TaskStarted and TaskEnded are still called once for the task.
type RetryObserver interface {
	Observer
	// AttemptFailed is called, on the task's goroutine, after each attempt
	// that is to be followed by another. ctx has the task's values. info has
	// the number, worker, times, status and error of that attempt.
	AttemptFailed(ctx context.Context, info Info)
	// AttemptStarted is called on the task's goroutine just before each attempt
	// after the first. info has the number, worker and start of that attempt.
	AttemptStarted(ctx context.Context, info Info)
}

func (e *Executor) observeAttemptStart(attempt *task.Task) {
	if !e.Observed() || attempt.History().Attempt.Load() == 1 {
		return
	}
	info := e.describe(attempt)
	e.observe(attempt, func(o Observer, ctx context.Context) {
		if o, ok := o.(RetryObserver); ok {
			o.AttemptStarted(ctx, info)
		}
	})
}

// observeStart lets each observer add values to t, by way of start.
func (e *Executor) observeStart(t *task.Task, start func(Observer, context.Context) context.Context) {
	for i, observer := range e.config.Observers {
		window := t.OpenWindow()
		var added context.Context
		e.guard(t.WithoutCancel(), func() string { return observerName(observer) }, func() {
			if added = start(observer, window); added == nil {
				e.fault(observerName(observer), errors.New("it returned a nil context"))
			}
		})
		window.Close(added, &e.owners[i])
	}
}

func (e *Executor) observeTaskStart(t *task.Task) {
	info := e.describe(t)
	e.observeStart(t, func(o Observer, ctx context.Context) context.Context { return o.TaskStarted(ctx, info) })
}

// observe calls each observer with the values of t.
func (e *Executor) observe(t *task.Task, call func(Observer, context.Context)) {
	ctx := t.WithoutCancel()
	for _, observer := range e.config.Observers {
		e.guard(ctx, func() string { return observerName(observer) }, func() { call(observer, ctx) })
	}
}

func (e *Executor) observeTaskEnd(t *task.Task) {
	info := e.describe(t)
	e.observe(t, func(o Observer, ctx context.Context) { o.TaskEnded(ctx, info) })
}

func (e *Executor) describeScope(node *task.Task, status task.Status, err error) Info {
	history := node.History()
	started := e.host.Clock.Time(history.Submitted.Load())
	return Info{
		Name: node.Name, Executor: e.config.Name, WorkerIndex: -1,
		Status: result.Status(status), Err: err,
		SubmittedAt: started, StartedAt: started, FinishedAt: e.host.Clock.Time(history.Finished.Load()),
	}
}

func (e *Executor) observeScopeStart(node *task.Task, name string) {
	e.specify(node, e.specFor(&task.Options{Name: name}))
	info := e.describeScope(node, task.Running, nil)
	e.observeStart(node, func(o Observer, ctx context.Context) context.Context {
		if o, ok := o.(ScopeObserver); ok {
			return o.ScopeStarted(ctx, info)
		}
		return ctx
	})
}

func (e *Executor) observeScopeEnd(node *task.Task, status task.Status, err error) {
	node.History().Finished.Store(e.now())
	info := e.describeScope(node, status, err)
	e.observe(node, func(o Observer, ctx context.Context) {
		if o, ok := o.(ScopeObserver); ok {
			o.ScopeEnded(ctx, info)
		}
	})
}

func observerName(o Observer) string { return fmt.Sprintf("observer %T", o) }
