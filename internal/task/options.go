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
	number  int64
	text    string
	bulky   *Bulky
}

// Bulky is the arguments that would make every Option three times as large. One
// that is made in a submission's own call stays on the stack.
type Bulky struct {
	Time    time.Time
	Context context.Context
	OnDone  func(error)
	Retry   RetryPolicy
	Err     error // what is wrong with the argument
}

// NumberOption returns an option with a number, or a bad one if err is not nil.
func NumberOption(setting Setting, number int64, err error) Option {
	if err != nil {
		return Option{bulky: &Bulky{Err: err}}
	}
	return Option{setting: setting, number: number}
}

// TextOption returns an option with a text.
func TextOption(setting Setting, text string) Option { return Option{setting: setting, text: text} }

// BulkyOption returns an option with any other argument.
func BulkyOption(setting Setting, arg *Bulky) Option { return Option{setting: setting, bulky: arg} }

// SoleKey returns the key of opts that set nothing else, or "".
func SoleKey(opts []Option) string {
	if len(opts) == 1 && opts[0].setting == SetKey {
		return opts[0].text
	}
	return ""
}

// Apply applies opts in order, and stops at the first bad one.
func (o *Options) Apply(opts []Option) error {
	for i := range opts {
		if arg := opts[i].bulky; arg != nil && arg.Err != nil {
			return arg.Err
		}
		o.set(&opts[i])
	}
	return nil
}

//nolint:gosec // Each number goes back to the type that it came from.
func (o *Options) set(opt *Option) {
	switch opt.setting {
	case SetName:
		o.Name = opt.text
	case SetKey:
		o.Key = opt.text
	case SetTimeout:
		o.Timeout, o.HasTimeout = time.Duration(opt.number), true
	case SetDeadline:
		o.Deadline = opt.bulky.Time
	case SetCancellation:
		o.Cancellation = opt.bulky.Context
	case SetOnDone:
		o.OnDone = inTurn(o.OnDone, opt.bulky.OnDone)
	case SetRetry:
		o.Retry = opt.bulky.Retry
	case SetAffinity:
		o.Affinity = int(opt.number)
	case SetFlags:
		o.Flags = uint32(opt.number)
	case SetPriority:
		o.Priority = Priority(opt.number)
	case SetWhenFull:
		o.WhenFull, o.HasWhenFull = FullAction(opt.number), true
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
