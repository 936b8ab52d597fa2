package executor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/heddle/heddle/internal/task"
)

// Priority is how urgent a task is. A greater value is more urgent.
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
// and shared. Of two that set the same thing, the later wins. A bad one makes
// the submission fail with an error that names it.
type Option = task.Option

// Options is what a list of [Option] values comes to.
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

type argument = task.Argument

// WithPriority sets the task's priority, which the queue plugin orders by.
func WithPriority(p Priority) Option {
	return task.NewOption(argument{Number: int64(p)}, func(o *task.Options, a argument) error {
		if a.Number < int64(Lowest) || a.Number > int64(Highest) {
			return fmt.Errorf("heddle: WithPriority: unknown priority %d; use Lowest, Low, Normal, High or Highest", a.Number)
		}
		o.Priority = Priority(a.Number)
		return nil
	})
}

// WithTimeout ends the task's context d after its function starts. Time in the
// queue does not count. 0 means none, whatever Config.DefaultTimeout says.
func WithTimeout(d time.Duration) Option {
	return task.NewOption(argument{Number: int64(d)}, func(o *task.Options, a argument) error {
		o.Timeout, o.HasTimeout = time.Duration(a.Number), true
		return checkTimeout("WithTimeout: the timeout", o.Timeout)
	})
}

// WithDeadline ends the task's context at t. A task that is still queued then
// never runs. The zero time means none.
func WithDeadline(t time.Time) Option {
	return task.NewOption(argument{Time: t}, func(o *task.Options, a argument) error {
		o.Deadline = a.Time
		return nil
	})
}

// WithCancellation ends the task when ctx ends. It takes no values from ctx.
func WithCancellation(ctx context.Context) Option {
	return task.NewOption(argument{Context: ctx}, func(o *task.Options, a argument) error {
		if a.Context == nil {
			return errors.New("heddle: WithCancellation: ctx is nil")
		}
		o.Cancellation = a.Context
		return nil
	})
}

// WithAffinity asks for the worker with this ID, counted from 1. The default
// policy pins the task to worker index (workerID-1) mod Workers. 0 means none.
func WithAffinity(workerID int) Option {
	return task.NewOption(argument{Number: int64(workerID)}, func(o *task.Options, a argument) error {
		if a.Number < 0 {
			return fmt.Errorf("heddle: WithAffinity: workerID is %d; it must be positive, or 0 for none", a.Number)
		}
		o.Affinity = int(a.Number)
		return nil
	})
}

// WithKey makes tasks with the same key run one at a time, in the order they
// were accepted. Config.KeyLimit lets several run at once. "" means none.
func WithKey(key string) Option {
	return task.NewOption(argument{Text: key}, func(o *task.Options, a argument) error {
		o.Key = a.Text
		return nil
	})
}

// WithName names the task in errors, logs and spans. Without it, a task has
// the name of its function.
func WithName(name string) Option {
	return task.NewOption(argument{Text: name}, func(o *task.Options, a argument) error {
		o.Name = a.Text
		return nil
	})
}

// WithFlags attaches bits that plugins, observers and the task can read. The
// executor gives them no meaning.
func WithFlags(flags uint32) Option {
	return task.NewOption(argument{Number: int64(flags)}, func(o *task.Options, a argument) error {
		o.Flags = uint32(a.Number) //nolint:gosec // It was a uint32 two lines up.
		return nil
	})
}

// WithWhenFull overrides Config.WhenFull for this submission.
func WithWhenFull(action FullAction) Option {
	return task.NewOption(argument{Number: int64(action)}, func(o *task.Options, a argument) error {
		o.WhenFull, o.HasWhenFull = FullAction(a.Number), true //nolint:gosec // It was a FullAction two lines up.
		return checkFullAction("WithWhenFull: the action", o.WhenFull)
	})
}

// RetryPolicy decides whether a task runs again. Package retry has one, with
// backoff and jitter.
//
// Delay is called after each attempt that failed or ran past its timeout, with
// the number of that attempt, from 1. It is called concurrently for different
// tasks, and must not block. If the policy also has a method Validate() error,
// WithRetry refuses one for which that fails.
type RetryPolicy = interface {
	Delay(attempt int, err error) (delay time.Duration, again bool)
}

// WithRetry runs the task again, as policy says, when it fails or runs past
// its timeout. Between attempts it is Queued, holds no worker and keeps its
// key. A timeout is for each attempt, and a deadline for all of them. A panic,
// a cancellation and result.ErrLate are never retried.
func WithRetry(policy RetryPolicy) Option {
	return task.NewOption(argument{Retry: policy}, func(o *task.Options, a argument) error {
		if a.Retry == nil {
			return errors.New("heddle: WithRetry: policy is nil")
		}
		if policy, ok := a.Retry.(interface{ Validate() error }); ok {
			if err := policy.Validate(); err != nil {
				return fmt.Errorf("heddle: WithRetry: %w", err)
			}
		}
		o.Retry = a.Retry
		return nil
	})
}

// Detached keeps the submitter's values but not its cancellation or deadline,
// as Post does, so that the task can outlive its submitter.
func Detached() Option {
	return task.NewOption(argument{}, func(o *task.Options, _ argument) error {
		o.Detached = true
		return nil
	})
}

// Dedicated starts the task at once on a goroutine of its own, past the limit
// of Workers. Once accepted it always runs. Use it for functions that talk to
// each other over channels. It cannot be combined with WithKey or WithRetry,
// which would make it wait.
func Dedicated() Option {
	return task.NewOption(argument{}, func(o *task.Options, _ argument) error {
		o.Dedicated = true
		return nil
	})
}

// AllowAfterStop lets an executor accept the task while Shutdown drains.
func AllowAfterStop() Option {
	return task.NewOption(argument{}, func(o *task.Options, _ argument) error {
		o.AllowAfterStop = true
		return nil
	})
}

// NewTrace asks a tracing observer to start a new trace for the task, with a
// link to the submitter's span. Use it for chains of tasks that never end.
func NewTrace() Option {
	return task.NewOption(argument{}, func(o *task.Options, _ argument) error {
		o.NewTrace = true
		return nil
	})
}

// OnDone has fn called once with the error of an accepted task, whether it ran
// or not, before its key passes on. It is not called for a refused task. It
// runs on the goroutine that ends the task, and should be quick. Several
// OnDone options all apply, in order.
func OnDone(fn func(error)) Option {
	return task.NewOption(argument{OnDone: fn}, func(o *task.Options, a argument) error {
		earlier, later := o.OnDone, a.OnDone
		switch {
		case later == nil:
			return errors.New("heddle: OnDone: fn is nil")
		case earlier == nil:
			o.OnDone = later
		default:
			o.OnDone = func(err error) {
				defer later(err)
				earlier(err)
			}
		}
		return nil
	})
}
