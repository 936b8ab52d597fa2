package executor

import (
	"container/list"
	"sync"
	"sync/atomic"

	"github.com/heddle/heddle/internal/bitset"
	"github.com/heddle/heddle/internal/task"
)

// room hands out the room in full queues.
//
// A submitter that finds no room on a worker marks it full and then looks once
// more; a task that leaves a queue is counted out and then looks for the mark.
// So one of them sees the other. While the mark stands, only serve admits tasks
// there, in the order of their tickets.
type room struct {
	blocked atomic.Int64 // tickets of any kind, those for keys too
	asleep  atomic.Int64 // their submitters, until these have a core again

	mu      sync.Mutex
	full    bitset.Set // the workers that are marked
	tickets list.List  // of tasks that may go to any worker
	eager   list.List  // those of them that a running task submits
	number  uint64

	sweeper sweeper
}

func (r *room) blockedCount() int { return int(r.blocked.Load()) }

// findRoom follows a push that found no room on w.
func (e *Executor) findRoom(w *worker, s *submission) answer {
	action := e.fullAction(s)
	s.run = 0
	var ticket *ticket
	if action == Block {
		ticket = e.newTicket(s, &e.room.mu)
		if s.bySelf {
			ticket.worker = w
		}
	}
	answer := e.searchRoom(w, s, ticket)
	if answer == noRoom && action != Block && e.sweep() {
		answer = e.searchRoom(w, s, nil)
	}
	switch {
	case answer != noRoom || action == Reject:
		return answer
	case action == CallerRuns:
		return e.enterDirect(s)
	}
	return e.awaitRoom(ticket, s)
}

func (e *Executor) fullAction(s *submission) FullAction {
	action := e.config.WhenFull
	if s.task.HasWhenFull {
		action = s.task.WhenFull
	}
	if action == CallerRuns && (s.bySelf || s.task.Key != "") {
		return Block
	}
	return action
}

// searchRoom queues the task on w or, unless the policy pinned it, wherever
// there is room. Failing that it lists ticket, if there is one.
func (e *Executor) searchRoom(w *worker, s *submission, ticket *ticket) answer {
	r := &e.room
	r.mu.Lock()
	defer r.mu.Unlock()
	for ; w != nil; w = e.unmarked(w, s) {
		for !w.full.Load() {
			if answer := e.push(w, s); answer != noRoom {
				return answer
			}
			e.mark(w, true)
			e.serve(w)
		}
		if w.retired.Load() {
			return again
		}
	}
	if ticket != nil {
		r.number++
		ticket.number = r.number
		if ticket.worker != nil {
			ticket.join(&ticket.worker.tickets)
			return noRoom
		}
		if ticket.join(&r.tickets); ticket.isEager() {
			ticket.join(&r.eager)
		}
	}
	return noRoom
}

// unmarked returns another worker that may have room for s, or nil.
func (e *Executor) unmarked(after *worker, s *submission) *worker {
	if s.bySelf {
		return nil
	}
	all, size := e.roster()
	index := e.room.full.NextAbsent(after.id, size)
	if index < 0 {
		if index = e.room.full.NextAbsent(0, size); index < 0 {
			return nil
		}
	}
	return all[index]
}

func (e *Executor) mark(w *worker, full bool) {
	w.full.Store(full)
	if full {
		e.room.full.Add(w.index())
	} else {
		e.room.full.Remove(w.index())
	}
}

// serveDeparture follows a departure from a worker that is marked full, and
// reports whether a submitter may have been let in.
func (e *Executor) serveDeparture(w *worker) bool {
	r := &e.room
	r.mu.Lock()
	defer r.mu.Unlock()
	if !w.full.Load() {
		return false
	}
	waited := r.tickets.Len()+w.tickets.Len() > 0
	// Tasks that submit can leave a queue far past its capacity. If their
	// workers then stood still until it had drained, one would do all the work.
	if first := r.eager.Front(); first != nil && w.occupancy() > e.config.QueueCapacity && !w.retired.Load() {
		e.redeem(ticketIn(first), w)
	}
	e.serve(w)
	return waited
}

// serve gives w's room to the earliest tickets that can use it, and takes the
// mark off if there is some left. It needs room.mu.
func (e *Executor) serve(w *worker) {
	for w.occupancy() < e.config.QueueCapacity && !w.retired.Load() {
		next := ticketIn(e.room.tickets.Front())
		if own := ticketIn(w.tickets.Front()); own != nil && (next == nil || own.number < next.number) {
			next = own
		}
		if next == nil {
			e.mark(w, false)
			return
		}
		e.redeem(next, w)
	}
}

func (e *Executor) redeem(t *ticket, w *worker) {
	s := t.submission
	if t.hasLapsed() {
		t.answer(expired)
		return
	}
	s.forced = true
	t.leave() // first, so that it does not count as blocked after its task has ended
	t.answer(e.push(w, &s))
}

// progress returns a number that grows while the room that t waits for is
// being made.
func (e *Executor) progress(t *ticket) uint64 {
	switch {
	case t.key != nil:
		t.lock.Lock()
		defer t.lock.Unlock()
		return t.key.departures
	case t.worker != nil:
		return t.worker.departures()
	}
	var sum uint64
	for _, w := range e.team.Load().all {
		sum += w.departures()
	}
	return sum
}

// isStuck reports whether no room can come for a ticket of a task, because
// every place that could make it is held by a task that waits. It needs mu.
//
// A place that waits for another executor will come free by itself, unless the
// submitter is part of that wait.
func (e *Executor) isStuck(t *ticket) bool {
	if w := t.worker; w != nil {
		return w.offer != nil && (t.roundTrip || !w.offer.offeredForeign)
	}
	return e.offers.Len() >= e.team.Load().size && (t.roundTrip || e.foreign == 0) && !e.inline
}

// nudge tells the latest blocked task if it has become stuck. It needs mu.
func (e *Executor) nudge() {
	if t := ticketIn(e.knockers.Back()); t != nil && e.isStuck(t) {
		select {
		case t.nudged <- struct{}{}:
		default:
		}
	}
}

// holdsKey reports whether t or one of its ancestors is a task of e with key.
func (e *Executor) holdsKey(t *task.Task, key string) bool {
	for t = e.ownAncestor(t); t != nil; t = e.ownAncestor(t.Parent().Owner()) {
		if t.Key == key {
			return true
		}
	}
	return false
}
