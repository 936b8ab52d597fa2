package executor

import (
	"github.com/heddle/heddle/internal/task"
)

// depart counts a task that was claimed in state from out of w's queue. If it
// reports true, the caller must follow with serveDeparture.
func (w *worker) depart(from task.State) (wasFull bool) {
	w.out[kindOf(from)].Add(1)
	if from&task.Exempt != 0 {
		w.exempt.Add(-1)
	}
	return w.full.Load()
}

// makeWay is serveDeparture for the holder of taker, who is about to run the task.
func (e *Executor) makeWay(taker, w *worker) {
	if e.serveDeparture(w) && taker.yieldIn == 0 {
		taker.yieldIn = min(e.config.QueueCapacity/2, maxYieldIn)
	}
}

// claim takes a ready task for the worker with this ID to run. It leaves the
// task's entry behind, and the caller must follow with plucked or depart.
func claim(t *task.Task, id int, flags task.State) (from task.State, ok bool) {
	for {
		from = t.Load()
		if !from.Ready() || from.Has(task.Pinned) && from.Worker() != id {
			return from, false
		}
		if t.Swap(from, from.At(task.Running, id)|flags) {
			return from, true
		}
	}
}

// claimOrdinary is claim for an entry of w's batch. It returns the zero state if
// the entry is dead, and reports false if the task has to go in line first.
func (w *worker) claimOrdinary(t *task.Task, taker *worker) (from task.State, ordinary bool) {
	for from = t.Load(); from.Ready() && from.Worker() == w.id; from = t.Load() {
		if !t.Ordinary || from.Has(task.Pinned) && taker != w {
			return 0, false
		}
		if t.Swap(from, from.At(task.Running, taker.id)) {
			return from, true
		}
	}
	return 0, true
}

// take claims an unstarted task in order to end it or move it.
func (e *Executor) take(t *task.Task) bool {
	for from := t.Load(); from.Unclaimed(); from = t.Load() {
		if t.Swap(from, from|task.Taken) {
			e.plucked(from)
			return true
		}
	}
	return false
}

// plucked is depart for a task that was not popped.
func (e *Executor) plucked(from task.State) {
	if from.Worker() == 0 {
		e.lane().released.Add(1)
		return
	}
	w := e.workerOf(from)
	if w.depart(from) {
		e.serveDeparture(w)
	}
	w.dead.Add(1)
	e.tidyIfDue(w)
}
