package execnats

import (
	"errors"
	"fmt"
	"time"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/retry"
)

// WithDelay keeps the task stored, and unrun, for d. A local executor refuses
// this option.
func WithDelay(d time.Duration) executor.Option {
	return newFleetOption("WithDelay", func(o *options) error {
		if d < 0 || d > maxDelay {
			return fmt.Errorf("execnats: WithDelay: the delay is %v; it must be from 0 to ten years", d)
		}
		o.delay = d
		return nil
	})
}

// WithIdempotencyKey makes all submissions of a kind with this key one task:
// the first. The others succeed, and their futures get its outcome, whatever it
// is. The key holds until Config.ResultTTL after the task ends. "" means none.
// A local executor refuses this option.
func WithIdempotencyKey(key string) executor.Option {
	return newFleetOption("WithIdempotencyKey", func(o *options) error {
		o.key = key
		return nil
	})
}

// maxDelay keeps the server's sums of nanoseconds from overflowing.
const maxDelay = 10 * 365 * 24 * time.Hour

// fleetOption is the error that an executor gets from an option of this
// package. resolve finds the setting inside it. So both sorts of option go in
// one list, and neither can be ignored.
type fleetOption struct {
	name  string
	apply func(*options) error
}

func (o *fleetOption) Error() string {
	return "execnats: " + o.name + " applies only to a task that is sent to a fleet"
}

func newFleetOption(name string, apply func(*options) error) executor.Option {
	return task.BulkyOption(0, &task.Bulky{Err: &fleetOption{name, apply}})
}

// options is what a submission's options come to.
type options struct {
	executor.Options
	delay  time.Duration
	key    string
	retry  *retry.Policy
	posted bool
}

func resolve(opts []executor.Option, posted bool) (o options, err error) {
	o.posted = posted
	var local []executor.Option
	for _, opt := range opts {
		_, err := executor.ResolveOptions(opt)
		if own, ok := errors.AsType[*fleetOption](err); !ok {
			local = append(local, opt)
		} else if err := own.apply(&o); err != nil {
			return o, err
		}
	}
	if o.Options, err = executor.ResolveOptions(local...); err != nil {
		return o, err
	}
	if o.retry, err = storablePolicy(o.Retry); err != nil {
		return o, err
	}
	if why := o.unsendable(); why != "" {
		return o, errors.New("execnats: a fleet cannot honour " + why)
	}
	return o, nil
}

func storablePolicy(policy executor.RetryPolicy) (*retry.Policy, error) {
	switch p := policy.(type) {
	case nil:
		return nil, nil
	case retry.Policy:
		return &p, p.Validate()
	case *retry.Policy:
		if p != nil {
			return p, p.Validate()
		}
	}
	return nil, fmt.Errorf("execnats: a fleet cannot honour WithRetry(%T): only a retry.Policy can be stored", policy)
}

// unsendable names an option that would have no effect, and what to do instead.
func (o *options) unsendable() string {
	switch {
	case o.Key != "":
		return "WithKey: tasks have no order across workers. To drop duplicates, use WithIdempotencyKey"
	case o.Affinity != 0:
		return "WithAffinity: any process may run the task"
	case o.Dedicated:
		return "Dedicated: the task waits until a worker has room"
	case o.AllowAfterStop:
		return "AllowAfterStop: a stopping worker leaves stored tasks to the others"
	case o.OnDone != nil:
		return "OnDone: a function cannot be stored. Use Submit, and wait for the future"
	case o.HasWhenFull && o.WhenFull != executor.Reject:
		return "WithWhenFull(" + o.WhenFull.String() + "): a full stream always refuses"
	case o.posted && o.Cancellation != nil:
		return "WithCancellation on Post: nothing here follows a posted task. Use Submit"
	}
	return ""
}
