package executor

import (
	"fmt"

	"github.com/heddle/heddle/internal/task"
)

// finish is the one way in which a task ends. The order is:
//
//  1. the status, the context and the future
//  2. the observers, OnError and OnDone
//  3. the key and the scope, which may queue further tasks
//  4. the count, by which WaitIdle knows that all of the above is done
func (e *Executor) finish(t *task.Task, end ending, seat *seat) {
	history := t.History()
	if history != nil {
		history.Finished.Store(e.now())
		if end.unrun && history.LastErr != nil {
			end.err = fmt.Errorf("%w; the last attempt failed: %w", end.err, history.LastErr)
		}
	}
	if end.unrun && !end.refused && e.phase.Load() == aborting {
		e.cancelled.Add(1)
	}
	state := e.end(t, end.status, end.err, seat)
	// The callbacks are users' code, and may call Goexit.
	defer e.settle(t, state, end, seat)
	e.tell(t, history, state, end)
}

// complete is finish for a success that step 2 has nobody to tell of.
func (e *Executor) complete(t *task.Task, seat *seat) {
	state := e.end(t, task.Completed, nil, seat)
	t.Drop()
	var g *group
	if state.Has(task.Member) {
		g = groupOf(t)
	}
	if t.Key != "" || seat.place == nil || g != nil && g.isLimited() {
		e.settle(t, state, ending{status: task.Completed}, seat)
		return
	}
	if g != nil {
		g.countOut()
	}
	e.workerOf(state).endings(task.Completed).Add(1)
}

// end is step 1. It returns the state before.
func (e *Executor) end(t *task.Task, status task.Status, err error, seat *seat) task.State {
	state := t.End(status, err)
	if state.Has(task.Belled) {
		e.bellOf(t).ring <- struct{}{}
	}
	if state.Has(task.Away | task.Lending) {
		e.vacate(t, seat)
	}
	return state
}

// tell is step 2.
func (e *Executor) tell(t *task.Task, history *task.History, state task.State, end ending) {
	name, code := t.Name, t.Code()
	t.Drop()
	if history != nil {
		e.workerOf(state).record(history)
	}
	if onDone := t.OnDone; onDone != nil && !end.refused {
		who := func() string { return fmt.Sprintf("OnDone of task %q", label(name, code)) }
		defer e.guard(t.WithoutCancel(), who, func() { onDone(end.err) })
	}
	if e.Observed() {
		e.observeTaskEnd(t)
	}
	if e.isUnseen(state, end) {
		verb := "failed"
		if end.unrun {
			verb = "was dropped"
		}
		e.report(t.WithoutCancel(), fmt.Errorf("heddle: executor %s: task %q %s: %w", e.config.Name, label(name, code), verb, end.err))
	}
	e.reportFaults()
}

// isUnseen reports whether an ending goes to OnError.
func (e *Executor) isUnseen(state task.State, end ending) bool {
	switch {
	case end.panicked:
		return true
	case !state.Has(task.Posted) || end.err == nil || end.refused || end.late:
		return false
	case end.unrun:
		return !e.countCutOff()
	}
	return end.status != task.Cancelled
}

// settle is steps 3 and 4.
func (e *Executor) settle(t *task.Task, state task.State, end ending, seat *seat) {
	defer e.count(state, end.status, seat.place)
	if end.refused { // counted any sooner, overlapping refusals would hold up a drain
		defer e.lobby.direct.Add(1)
	}
	if state.Has(task.Member) {
		defer groupOf(t).memberEnded(t, end)
	}
	if t.Retry != nil && state.Has(task.Held) {
		e.naps.remove(t)
	}
	if t.Key != "" {
		e.keyEnded(t, state, seat)
	}
}

func (e *Executor) count(state task.State, status task.Status, place *worker) {
	e.workerOf(state).endings(status).Add(1)
	// The holder of a place checks when it releases that.
	if place == nil {
		e.checkIdle()
	}
}

// drop ends t, whose context is over, unless it has started. It reports whether it did.
func (e *Executor) drop(t *task.Task) bool {
	if !e.take(t) {
		return false
	}
	e.finish(t, skipped(t), new(seat))
	return true
}
