package executor

import (
	"container/list"
	"sync"
	"time"

	"github.com/heddle/heddle/internal/task"
)

// ticket is a submission that waits for room: on any worker, on one worker, or
// in the backlog of a key. Whoever makes room admits it and then answers.
type ticket struct {
	submission submission
	worker     *worker
	key        *key
	caller     *task.Task // the running task that submits, or nil
	roundTrip  bool       // caller runs on another executor, for a task of this one
	answered   chan answer
	nudged     chan struct{}

	lock    *sync.Mutex // guards the rest
	number  uint64
	lists   [2]*list.List
	entries [2]*list.Element
}

func ticketIn(entry *list.Element) *ticket {
	if entry == nil {
		return nil
	}
	t, _ := entry.Value.(*ticket)
	return t
}

func (e *Executor) newTicket(s *submission, lock *sync.Mutex) *ticket {
	t := &ticket{submission: *s, lock: lock, caller: task.Caller(s.caller), answered: make(chan answer, 1)}
	if t.caller != nil {
		t.nudged = make(chan struct{}, 1)
		t.roundTrip = t.caller.Host != &e.host && e.ownAncestor(t.caller) != nil
	}
	return t
}

func (t *ticket) join(l *list.List) {
	slot := 0
	if t.lists[0] != nil {
		slot = 1
	} else {
		hostOf(t.submission.task).room.blocked.Add(1)
	}
	t.lists[slot], t.entries[slot] = l, l.PushBack(t)
}

func (t *ticket) answer(a answer) {
	t.leave()
	t.answered <- a
}

func (t *ticket) leave() {
	if t.lists[0] != nil {
		hostOf(t.submission.task).room.blocked.Add(-1)
	}
	for slot, l := range t.lists {
		if l != nil {
			l.Remove(t.entries[slot])
			t.lists[slot] = nil
		}
	}
}

// withdraw returns instead, or the answer that came first.
func (t *ticket) withdraw(instead answer) answer {
	t.lock.Lock()
	if t.lists[0] != nil {
		t.answer(instead)
	}
	t.lock.Unlock()
	return <-t.answered
}

// hasLapsed is true a moment before the submitter notices it.
func (t *ticket) hasLapsed() bool { return t.submission.bound.Err() != nil || t.submission.task.Over() }

func overdraftOf(t *task.Task) *task.Overdraft {
	slot := &t.Extra().Overdraft
	if slot.Load() == nil {
		slot.CompareAndSwap(nil, new(task.Overdraft))
	}
	return slot.Load()
}

// eagerBlocks is how often a task may swap into an overfull queue. One that
// submits more than that is a producer, and must wait for real room.
const eagerBlocks = 1024

func (t *ticket) isEager() bool {
	return t.caller != nil && t.caller.Host == t.submission.task.Host && overdraftOf(t.caller).Blocks.Add(1) <= eagerBlocks
}

// awaitRoom blocks until the listed ticket of s is answered or given up.
func (e *Executor) awaitRoom(t *ticket, s *submission) answer {
	e.startSweeping()
	e.room.asleep.Add(1)
	defer e.room.asleep.Add(-1)

	force := func() answer {
		answer := t.withdraw(again)
		s.forced = answer == again
		return answer
	}
	var stall *stall
	var wanted <-chan struct{}
	if t.caller != nil {
		if stall = e.newStall(t); stall.hasCredit() {
			return force()
		}
		defer stall.stop()
		defer e.knock(t)()
	} else if s.hasKey || s.task.Load().Has(task.Member) {
		// A task can come to wait for this one by way of its key or its scope.
		// The waiter's place makes no room, so it is then as if a task submitted it.
		wanted = s.task.Wanting()
	}

	var further <-chan struct{}
	var deadline <-chan time.Time
	if s.task.Cancellation != nil {
		further = s.task.Cancellation.Done()
	}
	if at := s.task.Spec.Deadline; !at.IsZero() {
		deadline = time.After(time.Until(at))
	}
	closing := e.lifetime.Done()
	if s.entitled {
		closing = e.aborted
	}
	for {
		select {
		case answer := <-t.answered:
			return answer
		case <-s.bound.Done():
		case <-further:
		case <-deadline:
		case <-closing:
			return t.withdraw(closed)
		case <-t.nudged:
			return force()
		case <-wanted:
			wanted, stall = nil, e.newStall(t)
			continue
		case <-stall.tick():
			if stall.isConfirmed() {
				return force()
			}
			continue
		}
		return t.withdraw(expired)
	}
}

// knock makes the task that submits count as waiting, until leave is called,
// and has it nudged if the executor is stuck.
func (e *Executor) knock(t *ticket) (leave func()) {
	e.mu.Lock()
	entry := e.knockers.PushBack(t)
	e.nudge()
	e.mu.Unlock()
	waiting := hostOf(t.caller).beginWait(t.caller, t.caller.Host != &e.host)
	return func() {
		e.mu.Lock()
		e.knockers.Remove(entry)
		e.mu.Unlock()
		waiting.end()
	}
}
