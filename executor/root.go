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
	s := submission{task: t, unqueued: true, lane: e.lane()}
	ran, pinnedTo := e.runAtOnce(ctx, &s, opts)
	if ran {
		if r.succeeded {
			return nil
		}
		return t.Result()
	}
	g := e.newGroup(ctx, rootGroup)
	if pinnedTo == nil {
		g.submit(ctx, t, opts)
		return g.Wait()
	}
	// The policy has answered, and would count a second question as another task.
	t.Detach(ctx)
	g.join(ctx, t, t.Follow(g.node)|t.Limits, true)
	s.caller, s.bound = ctx, g.node
	_ = e.pursue(&s, e.enterAt(pinnedTo, &s)) // the group has the error
	return g.Wait()
}

// runAtOnce runs the task of s in the caller's place or in an idle one, unless
// the policy pins it. Queueing it would wake a worker, only for the caller to get
// there first.
func (e *Executor) runAtOnce(ctx context.Context, s *submission, opts []Option) (ran bool, pinnedTo *worker) {
	t, v := s.task, new(visit)
	spec, err := e.specOf(opts)
	if err != nil || e.inline || !spec.Plain || spec.Key != "" || spec.Retry != nil || spec.Cancellation != nil ||
		isOver(ctx) || !e.sit(v, task.Caller(ctx)) {
		return false, nil
	}
	defer e.rise(v)
	// A drain waits for a place that is held, and accepts what tasks submit.
	if v.waiter == nil && e.phase.Load() != open {
		return false, nil
	}
	e.specify(t, spec)
	if w := e.place(s); s.flags.Has(task.Pinned) {
		return false, w
	}
	v.place.direct.Add(1)
	t.Init((t.Inherit(ctx) | t.Limits | v.flags).At(task.Running, v.place.id))
	e.run(t, &v.seat)
	return true, nil
}
