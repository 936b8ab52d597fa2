package executor

import (
	"context"
	"slices"

	"github.com/heddle/heddle/internal/task"
)

// A task reaches a worker through its inbox, which takers swap out whole. So a
// submitter and a worker meet on one lock once a batch, not once a task.

// joinRun takes a place in the run that lane leads to, if that goes on. It then
// returns the worker, with its inMu held.
func (e *Executor) joinRun(lane *lane, kind int, needsRoom bool) *worker {
	w := lane.runs[kind].Load()
	if w == nil {
		return nil
	}
	w.inMu.Lock()
	if w.run[kind] == 0 || e.phase.Load() != open || needsRoom && !e.takeRoom(w) {
		w.inMu.Unlock()
		return nil
	}
	w.run[kind]--
	return w
}

// follow queues a plain task where the last one went, if that run goes on.
// exempt is task.Exempt or 0.
func (e *Executor) follow(lane *lane, t *task.Task, exempt task.State) bool {
	if !t.Plain {
		return false
	}
	w := e.joinRun(lane, runKind(t.Spec), exempt == 0)
	if w == nil {
		return false
	}
	state := w.append(t, exempt)
	w.inMu.Unlock()
	e.announce(w, t, state)
	return true
}

// postInRun is follow for a task that has no record yet. Making that here lets
// it come from the worker's slab, already queued.
func (e *Executor) postInRun(ctx context.Context, lane *lane, spec *task.Spec, fn task.Func) bool {
	w := e.joinRun(lane, 0, true)
	if w == nil {
		return false
	}
	t := w.slab.New(ctx, spec, nil, fn)
	setFlag(&w.hasSlab, true)
	w.appendFresh(t, task.Posted)
	e.announceFresh(w, t, task.Posted)
	return true
}

// appendFresh follows joinRun, and unlocks inMu. It is append for a task that no
// other goroutine can see yet, which saves a swap.
func (w *worker) appendFresh(t *task.Task, flags task.State) {
	t.Init(flags.At(task.Queued, w.id))
	w.in[unpinned].Add(1)
	w.inbox = append(w.inbox, t)
	w.inMu.Unlock()
}

// announceFresh follows appendFresh. In a stream there is usually nothing to do.
func (e *Executor) announceFresh(w *worker, t *task.Task, flags task.State) {
	if flags&task.Wanted != 0 || !e.coversOrdinary(w) || !e.backlog.Has(w.id-1) || e.needsSearcher() {
		e.announce(w, t, flags)
	}
}

// push queues the task of s on w.
func (e *Executor) push(w *worker, s *submission) answer {
	t := s.task
	answer := accepted
	var state task.State
	w.inMu.Lock()
	switch {
	case !e.isOpenTo(s):
		answer = closed
	case w.retired.Load():
		answer = again
	case !s.forced && !e.takeRoom(w):
		answer = noRoom
	default:
		if s.forced {
			w.spare = 0
		}
		w.run[runKind(t.Spec)], w.ranLast = s.run, s.run > 0
		w.inbox = slices.Grow(w.inbox, 1+s.run)
		state = w.append(t, s.flags)
	}
	w.inMu.Unlock()
	if answer == accepted {
		e.announce(w, t, state)
		// Workers that wake each other in turn would be slow to start a burst of
		// long tasks. The first worker is the likeliest to know how long they are.
		if s.run > 0 && !e.team.Load().all[0].runsTinyTasks() {
			e.wakeFor(w)
		}
	}
	return answer
}

// takeRoom reads the takers' counts only when the known room is used up. While
// w is marked full, room is handed out by serve, in order.
func (e *Executor) takeRoom(w *worker) bool {
	if w.full.Load() {
		return false
	}
	if w.spare <= 0 {
		if w.spare = e.config.QueueCapacity - w.occupancy(); w.spare <= 0 {
			return false
		}
	}
	w.spare--
	return true
}

// append counts t before it can be claimed, so that out never passes in.
func (w *worker) append(t *task.Task, flags task.State) task.State {
	if flags.Has(task.Exempt) {
		w.exempt.Add(1)
		w.reenter(func() { w.in[kindOf(flags)].Add(1) })
	} else {
		w.in[kindOf(flags)].Add(1)
	}
	w.inbox = append(w.inbox, t)
	return t.Move(task.Queued, w.id, flags)
}

// announce sees to it that somebody comes for a task that was just queued.
func (e *Executor) announce(w *worker, t *task.Task, state task.State) {
	if !e.covers(w, t, state) {
		w.mu.Lock()
		e.stockAll(w)
		e.publish(w)
		w.mu.Unlock()
	}
	if state.Has(task.Wanted) {
		e.wish(t)
	}
	if state.Has(task.Pinned) {
		setFlag(&w.pinnedTo, true)
		e.wakeFor(w)
	} else {
		e.advertise(w)
	}
}
