package executor

import (
	"fmt"

	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/result"
)

// answer is what a queue, a key or the lobby says to a submission.
type answer int

const (
	accepted answer = iota
	noRoom
	closed  // the executor is shutting down
	again   // things have changed: ask again
	expired // a context or the deadline ended during the wait for room
	runHere // the submitter is to run the task
)

// admit returns the error of a task that is not accepted.
func (e *Executor) admit(s *submission) error {
	if answer := e.enter(s); answer != accepted {
		return e.pursue(s, answer)
	}
	return nil
}

// pursue acts on the answers to s, until one is final.
func (e *Executor) pursue(s *submission, answer answer) error {
	for t := s.task; ; answer = e.enter(s) {
		switch answer {
		case accepted:
			return nil
		case runHere:
			e.runOnCaller(s)
			return nil
		case noRoom:
			return e.refuse(t, e.rejection(result.ErrQueueFull))
		case expired:
			if t.Over() {
				return e.refuse(t, e.lapsed(t))
			}
			return e.refuse(t, e.rejection(fmt.Errorf("%w: %w", result.ErrQueueFull, task.Reason(s.bound))))
		case closed:
			if s.entitled || !e.mayEnterDrain(s) || !e.holdOpen() {
				return e.refuse(t, e.rejection(result.ErrShutdown))
			}
			s.entitled = true
			e.drainEntries.Add(1)
			defer e.letClose() // It is reached once: entitled is now true.
		case again:
		}
	}
}

func (e *Executor) enter(s *submission) answer {
	if s.task.Dedicated {
		return e.enterDedicated(s)
	}
	if s.task.Key != "" {
		if answer, held := e.enterKey(s); held {
			return answer
		}
	}
	if e.follow(s.lane, s.task, 0) {
		return accepted
	}
	if e.inline {
		return e.enterDirect(s)
	}
	return e.enterAt(e.place(s), s)
}

// enterAt follows place, which chose w.
func (e *Executor) enterAt(w *worker, s *submission) answer {
	answer := e.push(w, s)
	if answer == noRoom {
		answer = e.findRoom(w, s)
	}
	return answer
}

// isOpenTo must be called under a lock that Shutdown takes after it changes
// the phase, and the task must be counted before that lock is released.
func (e *Executor) isOpenTo(s *submission) bool {
	phase := e.phase.Load()
	return phase == open || phase == draining && s.entitled || s.flags.Has(task.Exempt)
}

// mayEnterDrain reports whether s comes from a running task of e, perhaps by
// way of another executor, or has leave to enter anyway.
func (e *Executor) mayEnterDrain(s *submission) bool {
	if s.forced || s.task.AllowAfterStop {
		return true
	}
	caller, peers := task.Caller(s.caller), e.peers.Load()
	return e.ownAncestor(caller) != nil || peers != nil && isTaskOf(caller, *peers)
}

// ownAncestor returns the nearest running task of e among t and its ancestors.
func (e *Executor) ownAncestor(t *task.Task) *task.Task {
	for ; t != nil; t = t.Parent().Owner() {
		if t.Host == &e.host && t.Load().Status() == task.Running {
			return t
		}
	}
	return nil
}

// enterDirect accepts a task that runs on no worker, and answers runHere.
func (e *Executor) enterDirect(s *submission) answer {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.isOpenTo(s) {
		return closed
	}
	e.lobby.direct.Add(1)
	s.task.Move(task.Running, 0, 0)
	e.stayOf(s.task).unlimited = true
	return runHere
}

func (e *Executor) enterDedicated(s *submission) answer {
	if answer := e.enterDirect(s); answer != runHere {
		return answer
	}
	t := s.task
	e.mu.Lock()
	defer e.mu.Unlock()
	e.spawn(func() {
		growStack(0)
		e.run(t, new(seat))
	})
	return accepted
}

// growStack makes a new goroutine outgrow its first stack. Ending the task would
// do so too, but with a dozen frames to copy, and under mu.
//
//go:noinline
func growStack(i int) byte {
	var frame [2 << 10]byte
	return frame[i]
}

// runOnCaller runs a task past the limit. A submitter that is a task waits for
// it, so that its place can serve whatever the task waits for in turn.
func (e *Executor) runOnCaller(s *submission) {
	if s.caller != nil {
		if caller := task.Caller(s.caller); caller != nil {
			waiting := hostOf(caller).beginWait(caller, caller.Host != &e.host)
			defer waiting.end()
			s.task.OnYield(waiting.yield)
			defer caller.DependOn(s.task)()
			if s.task.Parent().Owner() == caller {
				s.task.Set(task.Inlined)
			}
		}
	}
	e.run(s.task, new(seat))
}

// requeue puts an accepted task, which the caller has taken, in a queue.
func (e *Executor) requeue(t *task.Task) {
	s := &submission{task: t, flags: task.Exempt, forced: true, lane: e.lane()}
	if e.inline {
		e.lobby.reenter(func() { e.enterDirect(s) })
		e.runOnCaller(s)
		return
	}
	if history := t.History(); history != nil {
		history.Entry.Store(0)
	}
	if !e.follow(s.lane, t, task.Exempt) {
		for e.push(e.place(s), s) == again {
			continue // the worker was removed meanwhile
		}
	}
	// A cancellation that came while the task was taken found nothing to end.
	t.Notice()
	e.checkIdle()
}
