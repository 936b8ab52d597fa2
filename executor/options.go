package executor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/heddle/heddle/internal/task"
)

// Priority is how urgent a task is: an integer from [Lowest] to [Highest], where
// greater is more urgent. Its String method gives the name in lower case.
type Priority = task.Priority

// The priorities. Normal is the default.
const (
	Lowest  = task.Lowest
	Low     = task.Low
	Normal  = task.Normal
	High    = task.High
	Highest = task.Highest
)

// Option is one setting of a task. Options are plain values that may be kept
// and shared. Of two that set the same thing, the later wins. The zero Option
// does nothing, and a bad one makes the submission fail with an error that
// names it.
type Option = task.Option

// Options is what a list of [Option] values comes to, for reading: see
// [ResolveOptions] and [Info]. Each field is named after the option that sets it.
type Options struct {
	Name, Key    string
	Timeout      time.Duration // on a submitted task, with DefaultTimeout merged in
	Deadline     time.Time     // zero: none
	Cancellation context.Context
	OnDone       func(error)
	Retry        RetryPolicy
	Affinity     int // a worker ID; 0: none
	Flags        uint32
	Priority     Priority
	WhenFull     FullAction
	// HasTimeout and HasWhenFull tell an option's zero from no option.
	HasTimeout, HasWhenFull bool
	// Detached is also true of a posted task.
	Detached, Dedicated, AllowAfterStop bool
	NewTrace                            bool
}

// ResolveOptions reads opts back, or names the first bad one.
func ResolveOptions(opts ...Option) (Options, error) {
	var resolved task.Options
	err := resolved.Apply(opts)
	return Options(resolved), err
}

// WithPriority sets the task's priority, which the queue plugin orders by.
func WithPriority(p Priority) Option {
	var err error
	if p < Lowest || p > Highest {
		err = fmt.Errorf("heddle: WithPriority: unknown priority %d; use Lowest, Low, Normal, High or Highest", int(p))
	}
	return task.NumberOption(task.SetPriority, int64(p), err)
}

// WithTimeout ends the task's context d after its function starts. Time in the
// queue does not count. 0 means none, whatever Config.DefaultTimeout says.
func WithTimeout(d time.Duration) Option {
	return task.NumberOption(task.SetTimeout, int64(d), checkTimeout("WithTimeout: the timeout", d))
}

// WithDeadline ends the task's context at t. A task that is still queued then
// never runs. The zero time means none.
func WithDeadline(t time.Time) Option {
	return task.BulkyOption(task.SetDeadline, &task.Bulky{Time: t})
}

// WithCancellation ends the task when ctx ends. It takes no values from ctx.
func WithCancellation(ctx context.Context) Option {
	var err error
	if ctx == nil {
		err = errors.New("heddle: WithCancellation: ctx is nil")
	}
	return task.BulkyOption(task.SetCancellation, &task.Bulky{Context: ctx, Err: err})
}

// WithAffinity asks for the worker with this ID, counted from 1. The default
// policy pins the task to worker index (workerID-1) mod Workers. 0 means none.
func WithAffinity(workerID int) Option {
	var err error
	if workerID < 0 {
		err = fmt.Errorf("heddle: WithAffinity: workerID is %d; it must be positive, or 0 for none", workerID)
	}
	return task.NumberOption(task.SetAffinity, int64(workerID), err)
}

// WithKey makes tasks with the same key run one at a time, in the order they
// were accepted. Config.KeyLimit lets several run at once. "" means none.
func WithKey(key string) Option {
	return task.TextOption(task.SetKey, key)
}

// WithName names the task in logs, spans and OnError. Without it, a task has
// the name of its function.
func WithName(name string) Option {
	return task.TextOption(task.SetName, name)
}

// WithFlags attaches bits that plugins, observers and the task can read. The
// executor gives them no meaning.
func WithFlags(flags uint32) Option {
	return task.NumberOption(task.SetFlags, int64(flags), nil)
}

// WithWhenFull overrides Config.WhenFull for this submission.
func WithWhenFull(action FullAction) Option {
	return task.NumberOption(task.SetWhenFull, int64(action), checkFullAction("WithWhenFull: the action", action))
}

// RetryPolicy decides whether a task runs again. Package retry has one, with
// backoff and jitter.
//
// If a policy also has a method Validate() error, [WithRetry] refuses one for
// which that fails.
type RetryPolicy = interface {
	// Delay is called after each attempt that failed or ran past its timeout,
	// with the number of that attempt, from 1. It is called concurrently for
	// different tasks, and must not block.
	Delay(attempt int, err error) (delay time.Duration, again bool)
}

// WithRetry runs the task again, as policy says, when it fails or runs past
// its timeout. Between attempts it is Queued, holds no worker and keeps its
// key. A timeout is for each attempt, and a deadline for all of them. A panic,
// a cancellation and result.ErrLate are never retried.
func WithRetry(policy RetryPolicy) Option {
	return task.BulkyOption(task.SetRetry, &task.Bulky{Retry: policy, Err: checkRetry(policy)})
}

func checkRetry(policy RetryPolicy) error {
	if policy == nil {
		return errors.New("heddle: WithRetry: policy is nil")
	}
	if policy, ok := policy.(interface{ Validate() error }); ok {
		if err := policy.Validate(); err != nil {
			return fmt.Errorf("heddle: WithRetry: %w", err)
		}
	}
	return nil
}

// Detached keeps the submitter's values but not its cancellation or deadline,
// as Post does, so that the task can outlive its submitter.
func Detached() Option {
	return task.NumberOption(task.SetDetached, 0, nil)
}

// Dedicated starts the task at once on a goroutine of its own, past the limit
// of Workers. Once accepted it always runs. Use it for functions that talk to
// each other over channels. It cannot be combined with WithKey or WithRetry,
// which would make it wait.
func Dedicated() Option {
	return task.NumberOption(task.SetDedicated, 0, nil)
}

// AllowAfterStop lets an executor accept the task while Shutdown drains.
func AllowAfterStop() Option {
	return task.NumberOption(task.SetAllowAfterStop, 0, nil)
}

// NewTrace asks a tracing observer to start a new trace for the task, with a
// link to the submitter's span. Use it for chains of tasks that never end.
func NewTrace() Option {
	return task.NumberOption(task.SetNewTrace, 0, nil)
}

// OnDone has fn called once with the error of an accepted task, whether it ran
// or not, before its key passes on. It is not called for a refused task. It
// runs on the goroutine that ends the task, and should be quick. Several
// OnDone options all apply, in order.
func OnDone(fn func(error)) Option {
	var err error
	if fn == nil {
		err = errors.New("heddle: OnDone: fn is nil")
	}
	return task.BulkyOption(task.SetOnDone, &task.Bulky{OnDone: fn, Err: err})
}
