package parallel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

// Option is one setting of a loop, a sort or a stream. Options are plain values
// that may be kept and shared. The zero Option does nothing, and a bad one makes
// the call fail with an error that names it.
type Option struct {
	sets settings // zero fields set nothing
	err  error
}

type settings struct {
	grain, limit, window int
	unordered            bool
	pinned, retried      bool // what task says
	progress             func(done, total int)
	task                 []executor.Option
}

// WithGrain hands out items exactly n at a time, the last run excepted, in place
// of runs that adapt. In [SortFunc], n is the length that is sorted serially. It
// has no effect on [MapSeq].
func WithGrain(n int) Option { return Option{settings{grain: n}, checkPositive("WithGrain", n)} }

// WithLimit lets at most n calls run at once. The default is the executor's
// Workers, and more than that helps only calls that use executor.Blocking.
func WithLimit(n int) Option { return Option{settings{limit: n}, checkPositive("WithLimit", n)} }

// WithWindow lets [MapSeq] hold at most n items that it has taken from the source
// and not finished yielding. The default is four times the limit, and at least
// 256 while items take microseconds.
func WithWindow(n int) Option { return Option{settings{window: n}, checkPositive("WithWindow", n)} }

// Unordered makes [MapSeq] yield each result as soon as it is there.
func Unordered() Option { return Option{sets: settings{unordered: true}} }

// WithProgress has report called as items finish, when another half per cent is
// done or a tenth of a second has passed. The calls do not overlap, done only
// grows, and work that gets through all items ends with done equal to total.
// [MapSeq] reports after each result, with a total of -1.
func WithProgress(report func(done, total int)) Option {
	if report == nil {
		return Option{err: errors.New("WithProgress: report is nil")}
	}
	return Option{sets: settings{progress: report}}
}

// WithTaskOptions gives opts to the task of a loop or a sort, so a timeout is for
// the whole of it, and an affinity makes it serial. Only [MapSeq], where each item
// gets a task with opts, accepts executor.WithRetry.
func WithTaskOptions(opts ...executor.Option) Option {
	resolved, err := executor.ResolveOptions(opts...)
	return Option{settings{task: slices.Clone(opts), pinned: resolved.Affinity > 0, retried: resolved.Retry != nil}, err}
}

func checkPositive(option string, n int) error {
	if n < 1 {
		return fmt.Errorf("%s: n is %d; it must be at least 1", option, n)
	}
	return nil
}

// call is what the arguments of an exported function have in common.
type call struct {
	name    string
	n       int
	nilFunc bool
}

func (c call) refuse(reason error) error {
	return fmt.Errorf("%w: %s: %w", result.ErrRejected, c.name, reason)
}

// resolve checks the arguments, and fills in s with the limit set.
func (s *settings) resolve(ctx context.Context, ex *executor.Executor, c call, opts []Option) error {
	switch {
	case ctx == nil:
		return c.refuse(errors.New("ctx is nil"))
	case ex == nil || ex.Context() == nil:
		return c.refuse(errors.New("the executor is nil or was not made by executor.New"))
	case c.nilFunc:
		return c.refuse(errors.New("a function is nil"))
	case c.n < 0:
		return c.refuse(fmt.Errorf("n is %d; it must not be negative", c.n))
	}
	s.limit = ex.Workers()
	if ex.Observed() {
		s.task = append(s.task, executor.WithName(c.name))
	}
	for i := range opts {
		if err := opts[i].err; err != nil {
			return c.refuse(err)
		}
		s.merge(&opts[i].sets)
	}
	return nil
}

// resolveOnce is resolve for work that is one task. A second attempt at that
// would repeat the items that had succeeded.
func (s *settings) resolveOnce(ctx context.Context, ex *executor.Executor, c call, opts []Option) error {
	err := s.resolve(ctx, ex, c, opts)
	if s.pinned {
		s.limit = 1
	}
	if err == nil && s.retried {
		return c.refuse(errors.New("WithRetry cannot repeat a loop; use it with MapSeq or a scope, where an item is a task"))
	}
	return err
}

func (s *settings) merge(later *settings) {
	s.grain = cmp.Or(later.grain, s.grain)
	s.limit = cmp.Or(later.limit, s.limit)
	s.window = cmp.Or(later.window, s.window)
	s.unordered = s.unordered || later.unordered
	s.pinned = s.pinned || later.pinned
	s.retried = s.retried || later.retried
	if later.progress != nil {
		s.progress = later.progress
	}
	s.task = append(s.task, later.task...)
}
