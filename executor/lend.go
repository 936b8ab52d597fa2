package executor

import (
	"github.com/heddle/heddle/internal/task"
)

// visit is a caller's stay in a worker's place, to run tasks on its own stack.
type visit struct {
	seat
	waiter *task.Task // nil for a caller that is no task
	lent   *worker
	flags  task.State // for the tasks that it runs
}

// sit finds v a place: that of the running task waiter or, if that is nil, an
// idle one. If it reports true, the caller must defer rise. For a waiter it
// takes no lock, and so gives up if anything is unusual.
func (e *Executor) sit(v *visit, waiter *task.Task) bool {
	if waiter == nil {
		v.place = e.borrow()
		return v.place != nil
	}
	state := waiter.Load()
	if waiter.Host != &e.host || state.Status() != task.Running || state.Has(task.Away|task.Lending) ||
		state.Deep() || e.attention.Load() || !waiter.Swap(state, state|task.Lending) {
		return false
	}
	v.waiter, v.lent, v.flags = waiter, e.workerOf(state), task.Inlined
	v.place, v.lender = v.lent, waiter
	return true
}

// rise gives back what sit took.
func (e *Executor) rise(v *visit) {
	waiter := v.waiter
	if waiter == nil {
		e.release(v.place)
		return
	}
	for v.place == v.lent {
		state := waiter.Load()
		if !state.Has(task.Lending) || state.Ended() {
			break
		}
		if waiter.Swap(state, state&^task.Lending) {
			return
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if s := e.stayOf(waiter); s != nil {
		if s.waits--; v.lender == nil {
			e.arrange(s)
		}
	}
	e.repay(&v.seat)
}

// repay ends a loan and empties its seat. It needs mu.
func (e *Executor) repay(loan *seat) {
	w, lender := loan.place, loan.lender
	*loan = seat{}
	if lender != nil {
		if s := e.stayOf(lender); s != nil {
			s.loans--
			if s.place == nil {
				s.place, w = w, nil
			}
			e.arrange(s)
		}
	}
	if w != nil {
		e.releaseLocked(w)
	}
}

// runIfReady runs t during v unless it has been claimed or is pinned elsewhere.
func (e *Executor) runIfReady(t *task.Task, v *visit) {
	if from, ok := claim(t, v.place.id, v.flags); ok {
		e.plucked(from)
		e.run(t, &v.seat)
	}
}

// offer puts the place of the waiting task of s to use, or lists it. It needs mu.
func (e *Executor) offer(s *stay) {
	w := s.place
	if first := e.owing.Front(); first != nil && !w.retired.Load() {
		debtor := stayIn(first)
		debtor.place, s.place = w, nil
		e.arrange(debtor)
		e.arrange(s)
		return
	}
	w.offer, s.offeredForeign = s, s.foreign > 0
	if s.offeredForeign {
		e.foreign++
	}
	e.enlist(s, &e.offers)
	if e.surplus > 0 {
		e.recheckAll()
	} else {
		e.fill(s)
	}
	e.nudge()
}

// fill starts a wanted task in the place that s offers, on a new goroutine. It
// needs mu.
func (e *Executor) fill(s *stay) {
	w := s.place
	if t, from := e.claimWanted(w); t != nil {
		e.unlist(s)
		s.place = nil
		s.loans++
		e.spawn(func() { e.runBorrowed(t, from, &seat{place: w, lender: s.task}) })
	}
}

// fillIdle starts a wanted task in w, which may be nil, if that is idle during a
// pause. Its waiter may have yielded, and then offers no place. It needs mu.
func (e *Executor) fillIdle(w *worker) {
	if w == nil || !e.paused.Load() || !e.idle.Has(w.index()) {
		return
	}
	if t, from := e.claimWanted(w); t != nil {
		e.occupy(w)
		e.spawn(func() { e.runBorrowed(t, from, &seat{place: w}) })
	}
}

// claimWanted returns nil if no wanted task may start in w. It needs mu.
func (e *Executor) claimWanted(w *worker) (*task.Task, task.State) {
	if e.isCrowded() || e.phase.Load() > draining {
		return nil, 0
	}
	lists := []*wishList{&w.wishes.needed, &e.wishes.needed, &w.wishes.others, &e.wishes.others}
	if e.paused.Load() {
		lists = lists[:2]
	}
	for _, wanted := range lists {
		for wanted.prune() && e.takeToken() {
			t := wanted.tasks.PopFront()
			if from, ok := claim(t, w.id, 0); ok {
				return t, from
			}
			e.throttle.refund()
		}
	}
	return nil, 0
}

func (e *Executor) fillOffers() {
	for entry := e.offers.Front(); entry != nil; {
		s := stayIn(entry)
		entry = entry.Next()
		e.fill(s)
	}
}

func (e *Executor) runBorrowed(t *task.Task, from task.State, loan *seat) {
	e.plucked(from)
	e.runLoan(t, loan)
}

func (e *Executor) runLoan(t *task.Task, loan *seat) {
	defer func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.repay(loan)
	}()
	e.run(t, loan)
}
