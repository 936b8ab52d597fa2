package execnats

import (
	"context"
	"fmt"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/retry"
)

// Kind is a kind of task, with an argument of type A and a result of type R.
// Both cross the wire as encoding/json writes them. A string that is not UTF-8
// is an error. Declare a kind once, in a package that producers and workers share.
type Kind[A, R any] struct{ name, token string }

// NewKind declares a kind. The name, of 1 to 64 bytes, is how processes agree
// on it, so it must stay the same while tasks are stored. A bad name is an
// error wherever the kind is used.
func NewKind[A, R any](name string) Kind[A, R] { return Kind[A, R]{name: name, token: token(name)} }

// Name returns the kind's name.
func (k Kind[A, R]) Name() string { return k.name }

func (k Kind[A, R]) check() error {
	if k.name == "" || len(k.name) > maxNameBytes {
		return fmt.Errorf("execnats: a kind's name has %d bytes; give NewKind from 1 to %d", len(k.name), maxNameBytes)
	}
	return nil
}

// Post stores a task that nobody waits for, and returns nil when the server has
// it. A refusal matches result.ErrRejected. Any other error matches
// [ErrUnconfirmed]. Posts from several goroutines overlap their round trips.
//
// The task has the trace of ctx but not its cancellation. If the server is out
// of reach, Post tries again for 30 s, or until ctx ends. A try takes up to 5 s.
func (k Kind[A, R]) Post(ctx context.Context, fleet *Fleet, arg A, opts ...executor.Option) error {
	s, err := k.prepare(ctx, fleet, arg, opts, true)
	if err != nil {
		return refusal(err)
	}
	return s.post(ctx)
}

// Submit stores a task and returns its future, which also carries a refusal.
// It returns when the server has the task. The task has the trace, the
// cancellation and the deadline of ctx, unless it is Detached. The future's
// status is Created until the task ends.
func (k Kind[A, R]) Submit(ctx context.Context, fleet *Fleet, arg A, opts ...executor.Option) *result.Future[R] {
	return k.Start(ctx, fleet, arg, opts...).future
}

// Start is Submit for a task that may need to be cancelled.
func (k Kind[A, R]) Start(ctx context.Context, fleet *Fleet, arg A, opts ...executor.Option) *Handle[R] {
	promise := result.NewPromise[R]()
	h := &Handle[R]{future: promise.Future()}
	s, err := k.prepare(ctx, fleet, arg, opts, false)
	if err != nil {
		promise.Fail(refusal(err))
		return h
	}
	h.waiter = &waiter{fleet: fleet, id: s.envelope.ID, settle: func(status result.Status, data []byte, err error) {
		var value R
		if len(data) > 0 {
			if bad := decode(data, &value); bad != nil {
				status, err = result.Failed, fmt.Errorf("execnats: the result of kind %q cannot be decoded: %w", k.name, bad)
			}
		}
		promise.Settle(status, value, err)
	}}
	h.waiter.submit(ctx, &s)
	return h
}

func (k Kind[A, R]) prepare(ctx context.Context, fleet *Fleet, arg A, opts []executor.Option, posted bool) (submission, error) {
	if err := fleet.check(ctx); err != nil {
		return submission{}, err
	}
	if err := k.check(); err != nil {
		return submission{}, err
	}
	o := options{posted: posted}
	if len(opts) > 0 {
		var err error
		if o, err = resolve(opts, posted); err != nil {
			return submission{}, err
		}
	}
	data, err := encode(arg)
	if err != nil {
		return submission{}, fmt.Errorf("execnats: the argument of kind %q cannot be encoded: %w", k.name, err)
	}
	return fleet.newSubmission(ctx, k.token, data, o)
}

// Handler is a kind together with the function that runs its tasks.
type Handler struct {
	name, token string
	err         error
	run         func(ctx context.Context, arg []byte) (value []byte, err error)
}

// Handler pairs the kind with fn, for [Fleet.Serve]. fn may be called more than
// once for a task. [Current] gives it an ID that stays the same.
func (k Kind[A, R]) Handler(fn func(context.Context, A) (R, error)) Handler {
	h := Handler{name: k.name, token: k.token, err: k.check()}
	if fn == nil {
		h.err = fmt.Errorf("execnats: the handler of kind %q is nil", k.name)
	}
	h.run = func(ctx context.Context, data []byte) ([]byte, error) {
		var arg A
		if err := decode(data, &arg); err != nil {
			return nil, retry.Permanent(fmt.Errorf("execnats: the argument cannot be decoded: %w", err))
		}
		value, err := fn(ctx, arg)
		if err != nil {
			return nil, err
		}
		return deliveryOf(ctx).encodeResult(value)
	}
	return h
}
