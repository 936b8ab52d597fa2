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

// ending is how a task ends.
type ending struct {
	err      error
	status   task.Status
	panicked bool
	late     bool // the function returned nil after its context had ended
	unrun    bool
	refused  bool
}

// run takes a claimed task to its ending. *place is the place that the caller
// holds for it, or nil. The task may lend or give up that place, so on return,
// and during a Goexit, *place is what the caller holds then.
func (e *Executor) run(t *task.Task, place **worker) {
	history := t.History()
	if t.Over() && !t.Dedicated {
		t.Set(task.Taken)
		e.finish(t, skipped(t), place)
		return
	}
	var timed stopwatch
	if w := *place; w != nil {
		if !t.Load().Has(task.Inlined) {
			w.show(t.Code(), nameOf(t))
		}
		if history == nil {
			if w.untimed++; w.untimed >= w.stride.Load() {
				timed = e.startWatch(w)
			}
		}
	}

	self, returned := t, false
	defer func() {
		if !returned {
			end := ending{status: task.Failed, err: newPanicError(recover()), panicked: true}
			e.conclude(t, self, end, place)
		}
	}()
	if history != nil || !t.Simple {
		e.begin(t, history)
		if t.Retry != nil {
			self = e.newAttempt(t, *place == nil)
			e.observeAttemptStart(self)
		}
	}
	err := t.Run(self)
	if timed.weight > 0 {
		e.stopWatch(timed)
	}
	end := ending{status: task.Completed}
	if err != nil || self.Over() {
		// An error whose methods panic, such as a nil *fs.PathError, must do so
		// here, where that is the task's own panic.
		_ = hasPanic(err)
		end = judge(self, err)
	} else if history == nil && t.OnDone == nil && !e.faulty.Load() {
		returned = true
		e.complete(t, place)
		return
	}
	returned = true
	e.conclude(t, self, end, place)
}

func nameOf(t *task.Task) *string {
	if t.Name == "" {
		return nil
	}
	return &t.Name
}

// begin does what comes before the first run of a task. history may be nil.
func (e *Executor) begin(t *task.Task, history *task.History) {
	if history != nil && history.Attempt.Add(1) > 1 {
		return
	}
	if t.Key != "" {
		e.keyStarted(t)
	}
	if history != nil {
		history.Started.Store(e.now())
	}
	if e.Observed() {
		e.observeTaskStart(t)
	}
}

// conclude follows a run of t whose context was self.
func (e *Executor) conclude(t, self *task.Task, end ending, place **worker) {
	if self == t {
		e.finish(t, end, place)
	} else {
		e.concludeAttempt(t, self, end, place)
	}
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
