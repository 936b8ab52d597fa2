package executor

import (
	"context"
	"fmt"

	"github.com/heddle/heddle/internal/task"
)

// Fork calls a and b, at the same time if a worker is free, and returns when
// both have returned. It is the primitive under parallel.Join.
//
// Inside a task of e, both are plain calls unless another worker takes b, which
// then becomes a task. Elsewhere the pair is one task, in which the caller takes
// part. If a fails, b is cancelled or skipped. A panic in either is returned as
// a *result.PanicError, and is never hidden behind the other's error.
func (e *Executor) Fork(ctx context.Context, a, b func(context.Context) error) error {
	if err := e.checkParallel(ctx, a == nil || b == nil); err != nil {
		return err
	}
	owner := task.Caller(ctx)
	if owner == nil || owner.Host != &e.host {
		return e.runRoot(ctx, &root{fn: a, other: b}, nil)
	}
	if isOver(ctx) {
		return task.Reason(ctx)
	}
	if e.hasAmpleForks(owner) {
		owner.Sharpen()
		return e.callBoth(ctx, a, b)
	}
	crew, err := e.share(owner, fork{ctx: ctx, fn: b, left: 1}, a)
	switch {
	case crew != nil:
		return crew.finishAfter(err)
	case err != nil:
		return err
	}
	return e.callBoth(ctx, nil, b)
}

// isOver is ctx.Err() != nil, without an indirect call for a task's own context.
func isOver(ctx context.Context) bool {
	if t, ok := ctx.(*task.Task); ok {
		return t.Over() && t.Err() != nil
	}
	return ctx.Err() != nil
}

func (e *Executor) forksOf(owner *task.Task) *worker {
	return e.team.Load().all[max(1, owner.Load().Worker())-1]
}

func (e *Executor) hasAmpleForks(owner *task.Task) bool {
	return e.inline || e.idleCount.Load()|e.searching.Load()|e.hungry.Load() == 0 && e.forksOf(owner).forks.ample.Load()
}

// Spread runs fn as one task with opts, in which the caller takes part, and
// calls fn again on up to n-1 other workers as they come free. It is the
// primitive under parallel loops: each call claims work from a shared cursor,
// and returns when there is none left.
//
// Once the first call has returned, no further one starts. Spread returns when
// all have. The first error ends the context of the others and is returned; a
// panic is never hidden. A further call is a task too, with the name, priority
// and flags of the first, and none is made for a task with an affinity.
func (e *Executor) Spread(ctx context.Context, n int, fn func(context.Context) error, opts ...Option) error {
	if err := e.checkParallel(ctx, fn == nil); err != nil {
		return err
	}
	if n < 1 {
		return &refusal{e.config.Name, fmt.Errorf("heddle: Spread: n is %d; it must be at least 1", n)}
	}
	return e.runRoot(ctx, &root{fn: fn, helpers: n - 1}, opts)
}

func (e *Executor) checkParallel(ctx context.Context, nilFunc bool) error {
	err := e.check()
	if err == nil {
		if err = checkCall(ctx, nilFunc); err == nil {
			return nil
		}
	}
	return &refusal{reason: err}
}

// share calls own while f is open to other workers. It returns f's crew, which
// is nil if it had none and nobody took it.
func (e *Executor) share(owner *task.Task, f fork, own task.Func) (crew *group, err error) {
	f.owner = owner
	w := e.forksOf(owner)
	slot := w.forks.push(&f)
	e.advertise(w)
	if e.hungry.Load() > 0 {
		feedAncestor(owner)
	}

	returned := false
	defer func() {
		crew = w.forks.withdraw(slot)
		if returned {
			return
		}
		value := recover()
		if value == nil { // a Goexit: the helpers must not outlive the caller's stack
			if crew != nil {
				_ = crew.finishAfter(newPanicError(nil))
			}
			return
		}
		err = e.reportPanic(f.ctx, own, value)
	}()
	err = own(f.ctx)
	returned = true
	return nil, err
}

// callBoth calls a, unless it is nil, and then b. It turns a panic into an error.
func (e *Executor) callBoth(ctx context.Context, a, b task.Func) (err error) {
	calling := a
	defer func() {
		if calling == nil {
			return
		}
		if value := recover(); value != nil {
			err = e.reportPanic(ctx, calling, value)
		}
	}()
	if a != nil {
		if err := a(ctx); err != nil {
			return err
		}
	}
	if isOver(ctx) {
		return task.Reason(ctx)
	}
	calling = b
	err = b(ctx)
	calling = nil
	return err
}

func (e *Executor) reportPanic(ctx context.Context, fn task.Func, value any) error {
	err := newPanicError(value)
	e.report(context.WithoutCancel(ctx), e.faultError(fmt.Sprintf("task %q failed", label("", fn.Code())), err))
	return err
}

// finishAfter waits for a crew whose owner's own part returned err.
func (g *group) finishAfter(err error) error {
	if err != nil {
		status := task.Failed
		if g.node.Err() != nil && isContextError(g.node, err) {
			status = task.Cancelled
		}
		g.fail(ending{status: status, err: err})
	}
	return g.Wait()
}
