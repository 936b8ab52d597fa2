package model_test

import (
	"context"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/parallel"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/scope"
)

func (f *frame) inScope(p *pool, s step) {
	g := &group{limited: s.N%4 > 1}
	var opts []scope.Option
	if g.limited {
		opts = append(opts, scope.WithLimit(s.N%4-1))
	}
	if s.N > 3 {
		opts = append(opts, scope.KeepGoing())
	}
	g.scope = scope.New(f.ctx, p.Executor, opts...)
	f.enrol(p, g, s.Jobs)
	if s.Then == "cancel" {
		pause(s.N)
		g.scope.Cancel(nil)
	}
	f.finish(g, s.Op, g.scope.Wait)
}

// add gives a member of a scope a sibling.
func (f *frame) add(_ *pool, s step) {
	if r := f.record; r != nil && r.via == "scope" {
		f.enrol(r.pool, r.group, s.Jobs)
	}
}

func (f *frame) enrol(p *pool, g *group, jobs []job) {
	for _, j := range jobs {
		r, ctx := f.enter(p, "scope", j, g)
		f.hand(r, func() error {
			g.scope.Go(ctx, r.call, r.options()...)
			return nil
		})
	}
}

// fanOut is the ops "loop" and "join". Their calls have no options.
func (f *frame) fanOut(p *pool, s step) {
	g := &group{tasks: map[taskID]bool{}}
	if info, ok := executor.Current(f.ctx); ok {
		g.tasks[taskID{f.record.pool, info.TaskID}] = true
	}
	for _, j := range s.Jobs {
		f.enter(p, s.Op, job{Body: j.Body, End: j.End}, g)
	}
	calls := g.members
	f.locked(func() { p.loops++ })
	defer f.locked(func() { p.loops-- })
	f.finish(g, s.Op, func() error {
		if s.Op == "join" {
			return parallel.Join(f.ctx, p.Executor, calls[0].call, calls[1].call)
		}
		return parallel.ForEach(f.ctx, p.Executor, calls, func(ctx context.Context, r *record) error { return r.call(ctx) })
	})
}

// finish waits for g, and checks what the wait returns.
func (f *frame) finish(g *group, op string, wait func() error) {
	err := result.ErrGoexit
	defer f.locked(func() {
		g.closed = true
		for _, r := range g.members {
			f.expect(!r.running, promptness, "%v outlives its %s", r, op)
			f.expect(err != nil || r.attempts > 0 && r.exit == returns, noSilence, "the %s of %v returned nil after %d runs and exit %q", op, r, r.attempts, r.exit)
		}
	})
	f.wait(op, nil, func() { err = wait() })
}
