package scope

import (
	"context"
	"errors"
	"fmt"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

var errBodyLeft = errors.New("scope: the body of Run panicked or called runtime.Goexit")

// Run calls body on this goroutine with a new scope and its context, and then
// waits for the scope.
//
// An error from body counts like a task's. If body panics, Run cancels the scope
// and waits for it before the panic goes on, so no task outlives the call.
func Run(ctx context.Context, ex *executor.Executor, body func(context.Context, *Scope) error, opts ...Option) error {
	if body == nil {
		return fmt.Errorf("%w: scope: body is nil", result.ErrRejected)
	}
	s := New(ctx, ex, opts...)
	if _, bad := s.group.(refused); bad {
		return s.Wait()
	}
	returned := false
	defer func() {
		if !returned {
			s.Cancel(errBodyLeft)
			_ = s.Wait() // the panic says more, and the tasks' panics went to OnError
		}
	}()
	err := body(s.Context(), s)
	returned = true
	if err == nil {
		return s.Wait()
	}
	config, _ := resolve(opts) // New has accepted them
	return s.waitAfter(err, config.KeepGoing)
}

// waitAfter is Wait for a scope whose body returned bodyErr.
func (s *Scope) waitAfter(bodyErr error, keepGoing bool) error {
	earlier := context.Cause(s.Context())
	if !keepGoing {
		s.Cancel(bodyErr)
	}
	err := s.Wait()
	switch {
	case err == nil:
		return bodyErr
	case earlier != nil && (errors.Is(bodyErr, earlier) || errors.Is(bodyErr, s.Context().Err())):
		return err // body only passed the cancellation on
	case earlier == nil && !keepGoing && panicIn(err) == nil:
		return bodyErr // it was the first
	}
	return errors.Join(err, bodyErr)
}

// panicIn returns the first panic among the errors in err, or nil.
func panicIn(err error) error {
	if panicked, ok := errors.AsType[*result.PanicError](err); ok {
		return panicked
	}
	return nil
}
