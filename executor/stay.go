package executor

import (
	"container/list"

	"github.com/heddle/heddle/internal/task"
)

// The waiting rule
//
// A task that waits keeps its place and offers it to wanted tasks: those that
// some task waits for. Were the place to go to any task, that one could wait
// too, and goroutines would multiply; or it could block on a lock that the
// waiter holds, and starve the waiter's children.
//
// This cannot deadlock. Follow any chain of waits to its end. If the last task
// runs, it makes progress. If it is queued, it is wanted; and each place that
// may run it is idle, or will be looking for work, or is on offer.
//
// That leaves waits whose end is unknown, such as that for a promise. There the
// task yields: its place goes back to the executor, and so do the places of the
// tasks that wait for it.
//
// A task carries on as soon as its wait ends. If it has no place then, it owes
// one, and the next place to come free goes to it and not to a new task.

// stay records the place of a running task that is not simply on the one where
// it started. It is under Executor.mu.
type stay struct {
	task *task.Task
	// label names the task when a shutdown cuts it off.
	name  *string
	code  uintptr
	place *worker

	waits   int // waits in progress
	yields  int // those of them that give up the place
	foreign int // those of them that are for another executor
	loans   int // places that tasks have borrowed from this one

	unlimited bool // it runs past the limit, and never holds a place
	ended     bool

	list           *list.List // offers, owing or lacking
	entry          *list.Element
	offeredForeign bool
}

func stayIn(entry *list.Element) *stay {
	s, _ := entry.Value.(*stay)
	return s
}

// stayOf returns t's stay, made if need be, or nil if t is not running.
func (e *Executor) stayOf(t *task.Task) *stay {
	for {
		state := t.Load()
		if state.Status() != task.Running {
			return nil
		}
		if state.Has(task.Away) {
			return e.stays[t]
		}
		if !t.Swap(state, state&^task.Lending|task.Away) {
			continue
		}
		s := &stay{task: t, name: nameOf(t), code: t.Code()}
		if state.Has(task.Lending) {
			s.waits, s.loans = 1, 1
		} else if state.Worker() > 0 {
			s.place = e.workerOf(state)
		}
		if e.stays == nil {
			e.stays = make(map[*task.Task]*stay)
		}
		e.stays[t] = s
		e.mostStays = max(e.mostStays, len(e.stays))
		return s
	}
}

func (e *Executor) forget(s *stay) {
	e.unlist(s)
	s.ended = true
	delete(e.stays, s.task)
	e.stays = shrunk(e.stays, &e.mostStays)
}

// vacate leaves in seat the place that t holds as its run ends, if any.
func (e *Executor) vacate(t *task.Task, seat *seat) {
	e.mu.Lock()
	defer e.mu.Unlock()
	seat.place = nil
	if s := e.stays[t]; s != nil { // otherwise its place is on loan
		e.forget(s)
		seat.place = s.place
	}
	// The lender must stand in line now. A place that came free before its
	// goroutine got back would go to an unrelated task.
	if seat.place == nil {
		e.repay(seat)
	}
}

func (e *Executor) enlist(s *stay, l *list.List) {
	s.list, s.entry = l, l.PushBack(s)
	e.updateAttention()
}

func (e *Executor) unlist(s *stay) {
	e.unlink(s)
	e.updateAttention()
}

func (e *Executor) unlink(s *stay) {
	if s.list == nil {
		return
	}
	if s.list == &e.offers {
		s.place.offer = nil
		if s.offeredForeign {
			e.foreign--
		}
	}
	s.list.Remove(s.entry)
	s.list, s.entry = nil, nil
}

// arrange puts s and its place where the waiting rule wants them. It must
// follow every change to s.
func (e *Executor) arrange(s *stay) {
	// Workers read attention without mu, so it must not dip while s is off its list.
	e.unlink(s)
	defer e.updateAttention()
	if s.unlimited {
		return
	}
	if s.yields > 0 {
		if w := s.place; w != nil {
			s.place = nil
			e.releaseLocked(w)
		}
		return
	}
	if s.place == nil && (s.waits == 0 || s.loans == 0) {
		e.seekPlace(s)
	}
	switch {
	case s.place == nil:
	case s.waits > 0:
		e.offer(s)
	default:
		s.place.show(s.code, s.name)
		if s.loans == 0 && s.place.id == s.task.Load().Worker() && s.task.Load().Status() == task.Running {
			e.comeHome(s)
		}
	}
}

// comeHome returns a task to the lock-free way of lending and ending.
func (e *Executor) comeHome(s *stay) {
	for {
		state := s.task.Load()
		if state.Ended() {
			return
		}
		if s.task.Swap(state, state&^task.Away) {
			e.forget(s)
			return
		}
	}
}

// housePlaceless gives idle places to the tasks that have none.
func (e *Executor) housePlaceless() {
	for _, needy := range []*list.List{&e.owing, &e.lacking} {
		for needy.Len() > 0 && e.idleCount.Load() > 0 && !e.isCrowded() {
			e.arrange(stayIn(needy.Front()))
		}
	}
}

// seekPlace finds s a place, or lists it for the next one.
func (e *Executor) seekPlace(s *stay) {
	if w := e.idlePlace(e.workerOf(s.task.Load())); w != nil && !e.isCrowded() {
		e.occupy(w)
		s.place = w
		w.show(s.code, s.name)
		return
	}
	if s.waits > 0 {
		e.enlist(s, &e.lacking)
		return
	}
	e.enlist(s, &e.owing)
	if first := e.offers.Front(); first != nil && s.loans == 0 {
		e.arrange(stayIn(first))
	}
}
