package executor

import (
	"context"
	"fmt"

	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/result"
)

// Post hands fn to the executor, and returns nil if it was accepted. A failure
// of fn goes to Config.OnError.
//
// The task has the values of ctx but not its cancellation, so it outlives the
// request that posts it. ctx bounds only the wait for room.
func (e *Executor) Post(ctx context.Context, fn func(context.Context) error, opts ...Option) error {
	if err := e.check(); err != nil {
		return &refusal{reason: err}
	}
	lane := e.lane()
	spec, err := e.specOf(opts)
	if spec.Simple && err == nil && ctx != nil && fn != nil && e.postInRun(ctx, lane, spec, fn) {
		return nil
	}
	t := task.New(fn)
	e.specify(t, spec)
	return e.submit(ctx, t, task.Posted, err, lane)
}

// PostAll posts each of fns in order, with the same options, and returns how
// many were accepted. It stops at the first refusal, so fns[accepted:] is what
// is left to do. If one of fns is nil, it posts none.
func (e *Executor) PostAll(ctx context.Context, fns []func(context.Context) error, opts ...Option) (accepted int, err error) {
	for i, fn := range fns {
		if fn == nil {
			return 0, &refusal{reason: fmt.Errorf("heddle: fns[%d] is nil", i)}
		}
	}
	for i, fn := range fns {
		if err := e.Post(ctx, fn, opts...); err != nil {
			return i, err
		}
	}
	return len(fns), nil
}

// Submit hands fn to the executor and returns its future, which also carries a
// refusal. The task has the values, the cancellation and the deadline of ctx.
// With no options it costs one allocation.
func Submit[T any](ctx context.Context, ex *Executor, fn func(context.Context) (T, error), opts ...Option) *result.Future[T] {
	cell := task.NewCell(fn)
	submitCell(ctx, ex, cell, opts)
	return (*result.Future[T])(cell)
}

func submitCell[T any](ctx context.Context, ex *Executor, cell *task.Cell[T], opts []Option) {
	if err := ex.check(); err != nil {
		var zero T
		cell.Settle(task.Rejected, zero, &refusal{reason: err})
		return
	}
	spec, err := ex.specOf(opts)
	ex.specify(cell.Task(), spec)
	_ = ex.submit(ctx, cell.Task(), 0, err, ex.lane()) // the cell has the error
}

// submission is a task on its way in.
type submission struct {
	task *task.Task
	// caller says who submits, and bound ends the wait for room.
	caller, bound context.Context
	// flags are added to the task's state when it is queued.
	flags task.State
	// forced ignores the capacity, and entitled lets the task in during a drain.
	forced, entitled bool
	// bySelf is true if the policy pinned the task, so no other queue will do.
	bySelf bool
	// hasKey is true once the task's key has let it through.
	hasKey bool
	// unqueued is true if the submitter means to run the task, so none can follow it.
	unqueued bool
	// run is how many plain tasks may follow this one, by way of lane.
	run  int
	lane *lane
}

// submit takes t to its ending or into the executor. It returns the error of a
// task that was not accepted. err is what is wrong with its options, if anything.
func (e *Executor) submit(ctx context.Context, t *task.Task, flags task.State, err error, lane *lane) error {
	if bad := checkCall(ctx, !t.HasWork()); bad != nil {
		ctx, err = orElse(ctx, context.Background()), bad
	}
	flags |= t.Limits
	detached := flags.Has(task.Posted) || t.Detached
	if detached {
		t.Detach(ctx)
	} else {
		flags |= t.Inherit(ctx)
	}
	if t.History() == nil {
		t.Init(flags)
	} else {
		t.Set(flags) // a task that was built by hand is shared already
	}
	if err != nil {
		return e.refuse(t, e.rejection(err))
	}
	if !detached || flags.Has(task.Limited) {
		setFlag(&e.mortal, true)
		if t.Over() {
			return e.refuse(t, e.lapsed(t))
		}
	}
	return e.admit(&submission{task: t, caller: ctx, bound: ctx, lane: lane})
}
