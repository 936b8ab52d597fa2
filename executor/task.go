package executor

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/result"
)

// Task is a task that is built by hand, and then run directly or handed to an
// executor, once. Most code wants Post, Submit or Start instead. Make one with
// [NewTask].
type Task struct {
	record    task.Record
	given     []Option
	options   Options
	createdAt time.Time
	used      atomic.Bool
	sequence  atomic.Uint64
	handed    chan struct{} // closed once it has been accepted or refused
}

var (
	errTaskUsed    = errors.New("heddle: the task has been run or submitted before")
	errTaskInvalid = errors.New("heddle: the task is nil or empty; make one with executor.NewTask")
)

// NewTask returns a task in the status Created.
func NewTask(fn func(context.Context) error, opts ...Option) (*Task, error) {
	if fn == nil {
		return nil, errNilFunc
	}
	options, err := ResolveOptions(opts...)
	if err != nil {
		return nil, err
	}
	t := &Task{given: slices.Clone(opts), options: options, createdAt: time.Now(), handed: make(chan struct{})}
	t.record.Open(fn, nil)
	t.record.KeepHistory(1)
	// It has no executor to count it, and the top bit keeps it apart from theirs.
	t.record.Extra().ID.Store(rand.Uint64() | 1<<63) //nolint:gosec // An ID is no secret.
	return t, nil
}

// Enqueue hands t to the executor as [Submit] would, and returns nil if it was
// accepted. The task's own error is at [Task.Wait] and [Task.Err].
func (e *Executor) Enqueue(ctx context.Context, t *Task) error {
	switch err := e.check(); {
	case err != nil:
		return &refusal{reason: err}
	case t == nil || t.handed == nil:
		return &refusal{e.config.Name, errTaskInvalid}
	case t.used.Swap(true):
		return &refusal{e.config.Name, errTaskUsed}
	}
	defer close(t.handed)
	spec, err := e.specOf(t.given)
	e.specify(&t.record.Task, spec)
	t.sequence.Store(e.enqueued.Add(1))
	return e.submit(ctx, &t.record.Task, 0, err, e.lane())
}

// Run runs t on this goroutine, with the same checks and endings as on an
// executor, and returns its error. A panic is returned and not reported.
func (t *Task) Run(ctx context.Context) error {
	direct, err := NewInline(Config{Name: "direct", OnError: func(context.Context, error) {}})
	if err == nil {
		err = direct.Enqueue(ctx, t)
	}
	if err != nil {
		return err
	}
	return t.Wait(context.WithoutCancel(ctx))
}

// Wait returns t's error once it has ended, as [result.Future.Get] does.
func (t *Task) Wait(ctx context.Context) error {
	if t == nil || t.handed == nil {
		return errTaskInvalid
	}
	// Only a wait on a task that has an executor sees it expire, or close a cycle.
	if ctx != nil && t.record.Load().Status() == task.Created {
		task.Sleep(ctx, t.handed)
	}
	if err := t.record.Wait(ctx); err != nil {
		return err
	}
	return t.Err()
}

func (t *Task) history() *task.History {
	if history := t.record.History(); history != nil {
		return history
	}
	return new(task.History)
}

// ID returns the task's ID: 63 random bits, or 0 for the zero Task.
func (t *Task) ID() uint64 { return t.record.Extra().ID.Load() }

// Sequence numbers, from 1, the tasks that one executor was given by
// [Executor.Enqueue]. It is 0 for a task that none was given, and 1 after Run.
func (t *Task) Sequence() uint64 { return t.sequence.Load() }

// Options returns what the task was built with.
func (t *Task) Options() Options { return t.options }

// Status returns the step of the life cycle.
func (t *Task) Status() result.Status {
	t.record.Notice()
	return result.Status(t.record.Load().Status())
}

// Outcome returns how the task ended.
func (t *Task) Outcome() result.Outcome { return t.Status().Outcome() }

// Err returns the error of a task that has ended, and nil before.
func (t *Task) Err() error { return t.record.Result() }

// CreatedAt returns when NewTask was called.
func (t *Task) CreatedAt() time.Time { return t.createdAt }

// StartedAt returns when the function was first called, or the zero time.
func (t *Task) StartedAt() time.Time { return timeOf(&t.record.Task, &t.history().Started) }

// FinishedAt returns when the task ended, or the zero time.
func (t *Task) FinishedAt() time.Time { return timeOf(&t.record.Task, &t.history().Finished) }

// Duration returns how long the task ran, or has run so far.
func (t *Task) Duration() time.Duration { return durationOf(&t.record.Task, t.history()) }
