package executor

import (
	"github.com/heddle/heddle/internal/ring"
	"github.com/heddle/heddle/internal/task"
)

// wantOf returns the flags for a task of e that waiter, which may be nil, waits for.
func (e *Executor) wantOf(waiter *task.Task) task.State {
	if waiter == nil {
		return 0
	}
	for steps := 0; waiter != nil; waiter, steps = waiter.Parent().Owner(), steps+1 {
		if waiter.Host == &e.host || steps == maxAncestors {
			return task.Wanted | task.Needed
		}
	}
	return task.Wanted
}

// want notes that a task waits for t.
func (e *Executor) want(t *task.Task, flags task.State) {
	// If t is not ready, whoever next queues or holds it sees the flag.
	switch state := t.Want(flags); {
	case state&flags == flags:
	case state.Ready():
		e.wish(t)
	case state.Unclaimed() && t.Key != "":
		e.wantKey(t)
	}
}

// wish lists a wanted task that is in a queue, and starts it if a place for it
// is on offer.
func (e *Executor) wish(t *task.Task) {
	e.mu.Lock()
	defer e.mu.Unlock()
	state := t.Load()
	switch {
	case !state.Ready():
	case state.Has(task.Pinned):
		w := e.workerOf(state)
		if w.wishes.add(t); w.offer != nil {
			e.fill(w.offer)
		}
		e.fillIdle(w)
	default:
		if e.wishes.add(t); e.offers.Len() > 0 {
			e.fill(stayIn(e.offers.Back()))
		}
		e.fillIdle(e.idlePlace(nil))
	}
}

// wishes keeps the wanted tasks that may start during a pause apart from the others.
type wishes struct{ needed, others wishList }

func (w *wishes) add(t *task.Task) {
	if t.Load().Has(task.Needed) {
		w.needed.add(t)
	} else {
		w.others.add(t)
	}
}

func (w *wishes) prune() {
	w.needed.prune()
	w.others.prune()
}

// wishList lists wanted tasks. One that a worker pops is not looked for here; it
// is dropped when it is next met.
type wishList struct {
	tasks ring.Ring[*task.Task]
	limit int
}

func notReady(t *task.Task) bool { return !t.Load().Ready() }

func (w *wishList) add(t *task.Task) {
	if w.prune(); w.tasks.Len() > w.limit {
		w.tasks.DeleteFunc(notReady)
		w.limit = 2*w.tasks.Len() + tidySlack
	}
	w.tasks.Push(t)
}

// prune drops claimed tasks from the front, and reports whether any are left.
func (w *wishList) prune() bool {
	for w.tasks.Len() > 0 && notReady(w.tasks.At(0)) {
		w.tasks.PopFront()
	}
	return w.tasks.Len() > 0
}
