package executor

import (
	"errors"
	"fmt"
	"slices"

	"github.com/heddle/heddle/internal/task"
)

// fail records an error, and cancels the group if that is its policy.
func (g *group) fail(end ending) {
	secondary := (end.status == task.Cancelled || end.status == task.TimedOut) && g.node.Over()
	g.mu.Lock()
	if g.failures == nil {
		g.failures = &failures{keepGoing: g.terms != nil && g.keepGoing}
	}
	cancel := g.failures.add(end.err, secondary)
	g.mu.Unlock()
	if cancel {
		g.node.Stop(end.err)
	}
}

// failures is the errors of a group.
type failures struct {
	errs      []error
	secondary error // the first error that only follows from a cancellation
	keepGoing bool
}

// add reports whether err should cancel the group.
func (f *failures) add(err error, secondary bool) (cancel bool) {
	switch {
	case secondary:
		if f.secondary == nil {
			f.secondary = err
		}
	case f.keepGoing:
		f.errs = append(f.errs, err)
	case len(f.errs) == 0:
		f.errs = append(f.errs, err)
		return true
	case hasPanic(err) && !slices.ContainsFunc(f.errs, hasPanic):
		f.errs = append(f.errs, err)
	}
	return false
}

func (f *failures) err() error {
	switch {
	case len(f.errs) == 0:
		return f.secondary
	case f.keepGoing && f.secondary != nil:
		return fmt.Errorf("%w\n%w", errors.Join(f.errs...), f.secondary)
	case len(f.errs) == 1:
		return f.errs[0]
	}
	return errors.Join(f.errs...)
}
