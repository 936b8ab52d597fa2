package executor

import (
	"context"

	"github.com/heddle/heddle/internal/task"
)

// root is the task of a Spread, or of a Fork that is called from outside.
type root struct {
	record    task.Record
	fn, other task.Func // other is the second function of a Fork
	helpers   int
	succeeded bool // perhaps too late, which fails no loop
}

func (r *root) Code() uintptr { return r.fn.Code() }
func (r *root) Drop()         { r.fn, r.other = nil, nil }

func (r *root) Run(ctx context.Context) (err error) {
	t := &r.record.Task
	switch e := hostOf(t); {
	case r.other != nil:
		err = e.Fork(ctx, r.fn, r.other)
	case r.helpers == 0 || e.inline || t.Affinity > 0:
		err = r.fn(ctx)
	default:
		crew := e.newGroup(ctx, spreadCrew)
		_, err = e.share(task.Of(ctx), fork{ctx: crew.node, fn: r.fn, left: r.helpers, crew: crew}, r.fn)
		err = crew.finishAfter(err)
	}
	r.succeeded = err == nil
	return err
}

// runRoot returns when r has ended. If the caller cannot start it at once, r
// goes through the queues as the one member of a group.
func (e *Executor) runRoot(ctx context.Context, r *root, opts []Option) error {
	t := r.record.Open(nil, r)
	if spec, err := e.specOf(opts); err == nil && e.runAtOnce(ctx, t, spec) {
		if r.succeeded {
			return nil
		}
		return t.Result()
	}
	g := e.newGroup(ctx, rootGroup)
	g.submit(ctx, t, opts)
	return g.Wait()
}

// runAtOnce runs t in the caller's place or in an idle one, and reports whether
// it did. Queueing t would wake a worker, only for the caller to get there first.
func (e *Executor) runAtOnce(ctx context.Context, t *task.Task, spec *task.Spec) bool {
	v := new(visit)
	if e.inline || !spec.Plain || spec.Key != "" || spec.Retry != nil || spec.Cancellation != nil ||
		isOver(ctx) || !e.sit(v, task.Caller(ctx)) {
		return false
	}
	defer e.rise(v)
	// A drain waits for a place that is held, and accepts what tasks submit.
	if v.waiter == nil && e.phase.Load() != open {
		return false
	}
	e.specify(t, spec)
	s := submission{task: t}
	if e.place(&s); s.flags.Has(task.Pinned) {
		return false
	}
	v.place.direct.Add(1)
	t.Init((t.Inherit(ctx) | t.Limits | v.flags).At(task.Running, v.place.id))
	e.run(t, &v.seat)
	return true
}
