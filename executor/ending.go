package executor

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/result"
)

// ending is how a task ends. With more than four fields at one level, the
// compiler would keep it in memory and not in registers.
type ending struct {
	err    error
	status task.Status
	manner
}

type manner struct {
	panicked bool
	late     bool // the function returned nil after its context had ended
	unrun    bool
	refused  bool
}

// newPanicError wraps what recover returned, which is nil during a Goexit.
func newPanicError(value any) *result.PanicError {
	if value == nil {
		value = result.ErrGoexit
	}
	return &result.PanicError{Value: value, Stack: debug.Stack()}
}

func hasPanic(err error) bool {
	_, ok := errors.AsType[*result.PanicError](err)
	return ok
}

// skipped is the ending of a task whose context ended before it could run.
func skipped(t *task.Task) ending {
	cancelled, timedOut := t.Reasons()
	end := ending{status: task.Cancelled, err: cancelled, unrun: true}
	switch {
	case cancelled != nil:
	case timedOut != nil:
		end.status, end.err = task.TimedOut, timedOut
	default: // an ancestor has ended, and the news is on its way down
		end.err = context.Canceled
		if deadline, ok := t.Deadline(); ok && time.Until(deadline) <= 0 {
			end.status, end.err = task.TimedOut, context.DeadlineExceeded
		}
	}
	return end
}

// judge is the ending of a function that returned err.
func judge(t *task.Task, err error) ending {
	// Err also fixes the reason, for the children that look after t has ended.
	_ = t.Err()
	cancelled, timedOut := t.Reasons()
	end := ending{status: task.TimedOut, err: timedOut, late: err == nil}
	if timedOut == nil {
		end.status, end.err = task.Cancelled, cancelled
	}
	switch {
	case end.err == nil && err == nil:
		return ending{status: task.Completed}
	case end.err == nil || err != nil && !isContextError(t, err):
		return ending{status: task.Failed, err: err}
	case err == nil:
		end.err = fmt.Errorf("%w: %w", result.ErrLate, end.err)
	case errors.Is(end.err, err):
	case errors.Is(err, task.Kind(end.err)) && errors.Is(err, task.Cause(end.err)):
		end.err = err
	default:
		end.err = fmt.Errorf("%w (%w)", err, end.err)
	}
	return end
}

// isContextError reports whether err only passes on the end of t's context.
func isContextError(t *task.Task, err error) bool {
	if cause := context.Cause(t); cause != nil && errors.Is(err, cause) {
		return true
	}
	return !hasPanic(err) && (errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded))
}
