package executor

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/heddle/heddle/internal/task"
)

// A context that has ended must stay ended, so each attempt of a task with
// retries gets a record of its own. That record is only a context and a holder
// of the place: the task is counted, observed and awaited once.

func (e *Executor) newAttempt(t *task.Task, unlimited bool) *task.Task {
	attempt := new(task.Record).Open(nil, t) // t is only named, never run, through it
	options := t.Resolved()
	options.Retry = nil
	attempt.Spec = e.specFor(&options)
	own, whole := attempt.KeepHistory(1), t.History()
	own.Attempt.Store(whole.Attempt.Load())
	own.Submitted.Store(whole.Submitted.Load())
	own.Started.Store(e.now())
	attempt.Extra().ID.Store(e.idOf(t))
	state := t.Load()
	attempt.Move(task.Running, state.Worker(), attempt.Inherit(t)|attempt.Limits|task.Inlined|state&task.Posted)
	if unlimited {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.stayOf(attempt).unlimited = true
	}
	return attempt
}

// concludeAttempt ends an attempt, and then ends t or holds it for another.
func (e *Executor) concludeAttempt(t, attempt *task.Task, end ending, seat *seat) {
	attempt.History().Finished.Store(e.now())
	e.end(attempt, end.status, end.err, seat)

	var delay time.Duration
	retry := false
	// Deferred, because the policy and the observers may call Goexit.
	defer func() {
		if retry {
			e.nap(t, delay, end.err)
			return
		}
		e.finish(t, end, seat)
	}()
	if end.err == nil || end.late || end.status == task.Cancelled || hasPanic(end.err) || t.Over() {
		return
	}
	who := func() string { return fmt.Sprintf("retry policy %T", t.Retry) }
	e.guard(attempt.WithoutCancel(), who, func() { delay, retry = t.Retry.Delay(int(t.History().Attempt.Load()), end.err) })
	if retry && e.Observed() {
		info := e.describe(attempt)
		e.observe(attempt, func(o Observer, ctx context.Context) {
			if o, ok := o.(RetryObserver); ok {
				o.AttemptFailed(ctx, info)
			}
		})
	}
}

// naps are the tasks that wait for their next attempt.
type naps struct {
	mu     sync.Mutex
	timers map[*task.Task]*time.Timer
	most   int
}

// nap holds the running task t for delay, and then queues it again.
func (e *Executor) nap(t *task.Task, delay time.Duration, failure error) {
	t.History().LastErr = failure
	state := t.Load()
	e.workerOf(state).retries.Add(1)
	if state.Has(task.Away) {
		e.vacate(t, new(seat))
	}
	e.lobby.reenter(func() { e.countHeld() })

	n := &e.naps
	n.mu.Lock()
	if n.timers == nil {
		n.timers = make(map[*task.Task]*time.Timer)
	}
	t.Move(task.Queued, 0, task.Held)
	n.timers[t] = time.AfterFunc(delay, func() { e.endNap(t) })
	n.most = max(n.most, len(n.timers))
	n.mu.Unlock()
	t.Watch()
}

func (e *Executor) endNap(t *task.Task) {
	// A further attempt needs a token of the task's key, as the first did.
	if key := t.Key; key != "" && t.Load().Unclaimed() {
		if wait := e.askRate(key); wait > 0 {
			e.naps.extend(t, wait)
			return
		}
	}
	e.naps.remove(t)
	if e.take(t) {
		e.requeue(t)
	}
}

func (n *naps) extend(t *task.Task, wait time.Duration) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if timer := n.timers[t]; timer != nil {
		timer.Reset(wait)
	}
}

func (n *naps) remove(t *task.Task) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if timer := n.timers[t]; timer != nil {
		timer.Stop()
		delete(n.timers, t)
		n.timers = shrunk(n.timers, &n.most)
	}
}

func (n *naps) collect(found []*task.Task) []*task.Task {
	n.mu.Lock()
	defer n.mu.Unlock()
	for t := range n.timers {
		found = append(found, t)
	}
	return found
}
