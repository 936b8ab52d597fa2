package task

import (
	"context"
	"fmt"
	"time"
)

// Priority orders tasks in a queue. Package policy documents the values.
type Priority int8

// The priorities.
const (
	Lowest Priority = iota - 2
	Low
	Normal
	High
	Highest
)

// String returns the priority's name in lower case.
func (p Priority) String() string {
	if p < Lowest || p > Highest {
		return fmt.Sprintf("Priority(%d)", int(p))
	}
	return [...]string{"lowest", "low", "normal", "high", "highest"}[p-Lowest]
}

// FullAction is what a submission does when there is no room. Package executor
// documents the values.
type FullAction int8

// The actions.
const (
	Block FullAction = iota
	Reject
	CallerRuns
)

// String returns the action's name in a config file.
func (a FullAction) String() string {
	if a < Block || a > CallerRuns {
		return fmt.Sprintf("FullAction(%d)", int(a))
	}
	return [...]string{"block", "reject", "caller_runs"}[a]
}

// RetryPolicy is documented as executor.RetryPolicy.
type RetryPolicy = interface {
	Delay(attempt int, err error) (delay time.Duration, again bool)
}

// Options converts to executor.Options, which documents the fields.
type Options struct {
	Name, Key                           string
	Timeout                             time.Duration
	Deadline                            time.Time
	Cancellation                        context.Context
	OnDone                              func(error)
	Retry                               RetryPolicy
	Affinity                            int
	Flags                               uint32
	Priority                            Priority
	WhenFull                            FullAction
	HasTimeout, HasWhenFull             bool
	Detached, Dedicated, AllowAfterStop bool
	NewTrace                            bool
}

// Plain reports whether plugins see nothing that sets the task apart.
func (o *Options) Plain() bool {
	return o.Priority == Normal && o.Affinity == 0 && o.Flags == 0 && o.Key == "" && o.Deadline.IsZero()
}

// Option is one setting of a task. It is a plain value, because a closure
// would cost an allocation for each use.
type Option struct {
	apply func(*Options, Argument) error
	arg   Argument
}

// Argument is what an option was given.
type Argument struct {
	Number  int64
	Text    string
	Time    time.Time
	Context context.Context
	OnDone  func(error)
	Retry   RetryPolicy
}

// NewOption returns an option that calls apply with arg.
func NewOption(arg Argument, apply func(*Options, Argument) error) Option {
	return Option{apply: apply, arg: arg}
}

// Apply applies opts in order, and stops at the first bad one. The zero Option
// does nothing.
func (o *Options) Apply(opts []Option) error {
	for i := range opts {
		if opt := &opts[i]; opt.apply != nil {
			if err := opt.apply(o, opt.arg); err != nil {
				return err
			}
		}
	}
	return nil
}
