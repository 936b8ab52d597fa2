package executor

import (
	"context"

	"github.com/heddle/heddle/internal/task"
)

// await returns when t, a task of e, has ended, or when ctx has.
func (e *Executor) await(ctx context.Context, t *task.Task) {
	t.Notice()
	if t.Load().Ended() || ctx.Err() != nil {
		return
	}
	waiter := task.Caller(ctx)
	if waiter != nil && t.Load().Ready() && t.Parent().Owner() == waiter && endsWith(ctx, waiter) {
		e.runFor(waiter, t)
		if t.Load().Ended() {
			return
		}
	}

	interrupted := ctx.Done()
	// Usually t ends only with ctx, and then the select below watches it for free.
	if source := t.Source(); t.Load().Has(task.Limited) || source != nil && source.Done() != interrupted {
		t.Watch()
	}
	if waiter == nil {
		e.sleepOn(t, interrupted)
	} else {
		e.want(t, e.wantOf(waiter))
		defer waiter.DependOn(t)()
		e.waitFor(waiter, t, t.Finished(), interrupted)
	}
	t.Notice()
}

func (e *Executor) runFor(waiter, t *task.Task) {
	if v := new(visit); e.sit(v, waiter) {
		defer e.rise(v)
		e.runIfReady(t, v)
	}
}

// endsWith reports whether ctx ends no sooner than the context of t. Otherwise
// a wait could not be cut short while it runs the awaited task.
func endsWith(ctx context.Context, t *task.Task) bool {
	if own, ok := ctx.(*task.Task); ok && own == t {
		return true
	}
	done := ctx.Done()
	return done == nil || done == t.Done()
}

// waitFor receives from done or interrupted. Meanwhile waiter, which may be
// nil, counts as waiting for target, a task or group of e.
func (e *Executor) waitFor(waiter, target *task.Task, done, interrupted <-chan struct{}) {
	var waiting *wait
	var yielding <-chan struct{}
	if waiter != nil {
		yielding = target.Yielding()
		waiting = hostOf(waiter).beginWait(waiter, waiter.Host != &e.host)
		defer waiting.end()
	}
	for {
		select {
		case <-done:
			return
		case <-interrupted:
			return
		case <-yielding:
			yielding = nil
			waiting.yield()
		}
	}
}
