package executor

import (
	"context"
	"errors"
	"strings"

	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/result"
)

var errNilFunc = errors.New("heddle: fn is nil")

func checkCall(ctx context.Context, nilFunc bool) error {
	switch {
	case ctx == nil:
		return task.ErrNilContext
	case nilFunc:
		return errNilFunc
	}
	return nil
}

// refusal is an error that matches result.ErrRejected and its reason.
type refusal struct {
	executor string
	reason   error
}

func (r *refusal) Unwrap() []error { return []error{result.ErrRejected, r.reason} }

func (r *refusal) Error() string {
	reason := strings.TrimPrefix(r.reason.Error(), "heddle: ") // ErrRejected has said that
	if r.executor == "" {
		return result.ErrRejected.Error() + ": " + reason
	}
	return result.ErrRejected.Error() + " by executor " + r.executor + ": " + reason
}

func orElse(ctx, instead context.Context) context.Context {
	if ctx == nil {
		return instead
	}
	return ctx
}

func (e *Executor) rejection(reason error) ending {
	return ending{status: task.Rejected, err: &refusal{e.config.Name, reason}}
}

// lapsed is the ending of a submission whose context is over. A shutdown that
// cancels ends the context of every task, but refuses one that is not in yet.
func (e *Executor) lapsed(t *task.Task) ending {
	source := t.Source()
	if t.Load().Has(task.Member) { // the shutdown has ended the group's context too
		source = t.Parent().Source()
	}
	if e.host.Aborted() && (source == nil || source.Err() == nil) {
		return e.rejection(result.ErrShutdown)
	}
	return skipped(t)
}

// refuse ends a task that was not accepted, and returns its error.
func (e *Executor) refuse(t *task.Task, end ending) error {
	end.refused = true
	t.Set(task.Taken)
	e.finish(t, end, new(seat))
	return end.err
}
