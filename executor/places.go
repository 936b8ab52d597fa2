package executor

import (
	"container/list"
	"sync"
	"sync/atomic"

	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/waitstrategy"
)

// places is who holds which worker's place. A place is idle, or held by a
// worker goroutine, by a caller that borrowed it, or by a waiting task.
type places struct {
	wait atomic.Pointer[waitstrategy.WaitStrategy]

	mu           sync.Mutex
	held         int // places that are not idle, removed ones too
	surplus      int // removed places that are still held
	sleepers     int
	sleeperLimit int

	stays     map[*task.Task]*stay
	mostStays int
	offers    list.List // stays that wait, and hold a place
	foreign   int       // the offers that wait for another executor
	owing     list.List // stays that run, and hold none
	lacking   list.List // stays that wait, and hold none
	wishes    wishes    // unpinned tasks that some task waits for
	knockers  list.List // tickets of tasks that wait for room here

	throttle throttle

	evacuation sync.Mutex // taken before any other lock
}

// The methods in this file need mu, unless they take it.

// idlePlace returns preferred if it is idle, or else any idle place, or nil.
func (e *Executor) idlePlace(preferred *worker) *worker {
	if preferred != nil && preferred.id > 0 && e.idle.Has(preferred.index()) {
		return preferred
	}
	all, size := e.roster()
	if index := e.idle.Next(0, size); index >= 0 {
		return all[index]
	}
	return nil
}

func (e *Executor) occupy(w *worker) {
	w.held = true
	e.held++
	e.idle.Remove(w.index())
	e.idleCount.Add(-1)
}

func (e *Executor) markIdle(w *worker) {
	e.idle.Add(w.index())
	e.idleCount.Add(1)
}

// inUse counts the places on which a task runs or is being looked for.
func (e *Executor) inUse() int { return e.held - e.offers.Len() }

// isCrowded is true only after a shrink, while removed workers finish.
func (e *Executor) isCrowded() bool { return e.surplus > 0 && e.inUse() >= e.team.Load().size }

// isStarting reports whether an idle worker may be woken.
func (e *Executor) isStarting() bool {
	return !e.paused.Load() && !e.throttle.waiting && !e.isCrowded() && e.phase.Load() <= draining
}

// updateAttention must follow a change to anything that permit looks at.
func (e *Executor) updateAttention() {
	setFlag(&e.attention, e.owing.Len() > 0 || e.lacking.Len() > 0 || e.surplus > 0 ||
		e.paused.Load() || e.config.RateLimit != nil || e.phase.Load() > draining)
}

// permit reports whether the worker goroutine on w may start a task.
func (e *Executor) permit(w *worker) bool {
	hasWork := e.config.RateLimit == nil || w.queued() > 0 || e.backlog.Next(0, len(e.team.Load().all)) >= 0
	e.mu.Lock()
	defer e.mu.Unlock()
	overfull := e.surplus > 0 && e.inUse() > e.team.Load().size
	return hasWork && !overfull && !w.retired.Load() && e.owing.Len() == 0 && e.lacking.Len() == 0 &&
		!e.paused.Load() && e.phase.Load() <= draining && e.takeToken()
}

// borrow takes an idle place for a caller that is not a task, or returns nil.
func (e *Executor) borrow() *worker {
	if e.idleCount.Load() == 0 {
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	w := e.idlePlace(nil)
	if w == nil || e.attention.Load() {
		return nil
	}
	e.occupy(w)
	return w
}

// release takes back w, which may be nil, from its holder.
func (e *Executor) release(w *worker) {
	if w != nil {
		e.mu.Lock()
		e.releaseLocked(w)
		e.mu.Unlock()
	}
}

// releaseLocked gives w to a task that has started and has no place. Failing
// that, w becomes idle, and is woken at once if there is work.
func (e *Executor) releaseLocked(w *worker) {
	if w.discardHand(); w.stocked.Load() && w.queued() == 0 {
		w.letGo() // no thief will, after pinned tasks
	}
	if !w.retired.Load() {
		for _, needy := range []*list.List{&e.owing, &e.lacking} {
			if first := needy.Front(); first != nil {
				s := stayIn(first)
				s.place = w
				e.arrange(s)
				e.recheck(w) // its holder may have been the last searcher
				return
			}
		}
	}
	wasCrowded := e.surplus > 0
	w.wishes.prune()
	w.held = false
	e.held--
	setFlag(&w.busy, false)
	if w.name.Load() != nil {
		w.name.Store(nil)
	}
	if w.retired.Load() {
		e.surplus--
		e.updateAttention()
	} else {
		e.markIdle(w)
	}
	if wasCrowded {
		e.recheckAll()
	}
	e.recheck(w)
	if e.held == 0 {
		e.wishes.prune()
		e.checkIdleLocked()
	}
}
