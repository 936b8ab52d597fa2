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

// Setting says which option an Option is.
type Setting uint8

// The settings. The zero Option sets nothing.
const (
	SetName Setting = iota + 1
	SetKey
	SetTimeout
	SetDeadline
	SetCancellation
	SetOnDone
	SetRetry
	SetAffinity
	SetFlags
	SetPriority
	SetWhenFull
	SetDetached
	SetDedicated
	SetAllowAfterStop
	SetNewTrace
)

// Option is one setting of a task. It is a plain value, because a closure
// would cost an allocation for each use, and another for what it is applied to.
type Option struct {
	setting Setting
	arg     Argument
}

// Argument is what an option was given.
type Argument struct {
	Number  int64
	Text    string
	Time    time.Time
	Context context.Context
	OnDone  func(error)
	Retry   RetryPolicy
	// Err says what is wrong with it.
	Err error
}

// NewOption returns an option that gives setting the value arg.
func NewOption(setting Setting, arg Argument) Option { return Option{setting, arg} }

// Apply applies opts in order, and stops at the first bad one.
func (o *Options) Apply(opts []Option) error {
	for i := range opts {
		if err := opts[i].arg.Err; err != nil {
			return err
		}
		o.set(opts[i].setting, &opts[i].arg)
	}
	return nil
}

//nolint:gosec // Each number goes back to the type that it came from.
func (o *Options) set(setting Setting, arg *Argument) {
	switch setting {
	case SetName:
		o.Name = arg.Text
	case SetKey:
		o.Key = arg.Text
	case SetTimeout:
		o.Timeout, o.HasTimeout = time.Duration(arg.Number), true
	case SetDeadline:
		o.Deadline = arg.Time
	case SetCancellation:
		o.Cancellation = arg.Context
	case SetOnDone:
		o.OnDone = inTurn(o.OnDone, arg.OnDone)
	case SetRetry:
		o.Retry = arg.Retry
	case SetAffinity:
		o.Affinity = int(arg.Number)
	case SetFlags:
		o.Flags = uint32(arg.Number)
	case SetPriority:
		o.Priority = Priority(arg.Number)
	case SetWhenFull:
		o.WhenFull, o.HasWhenFull = FullAction(arg.Number), true
	case SetDetached:
		o.Detached = true
	case SetDedicated:
		o.Dedicated = true
	case SetAllowAfterStop:
		o.AllowAfterStop = true
	case SetNewTrace:
		o.NewTrace = true
	}
}

func inTurn(earlier, later func(error)) func(error) {
	if earlier == nil {
		return later
	}
	return func(err error) {
		defer later(err)
		earlier(err)
	}
}
