package executor

import (
	"cmp"
	"time"

	"github.com/heddle/heddle/internal/task"
)

// Workers that are stuck on a lock which the submitter holds look just like
// workers in slow tasks. So a task that is blocked on a full queue waits a few
// times as long as tasks take, and if nothing has moved, goes past the capacity.
// While nothing moves, each further tick lets in more tasks than the last.
const (
	minPatience = 50 * time.Millisecond
	maxPatience = 2 * time.Second
	stallTick   = 10 * time.Millisecond
)

// stall watches the progress that one blocked task waits for.
type stall struct {
	ex        *Executor
	ticket    *ticket
	overdraft *task.Overdraft
	mark      uint64
	waited    time.Duration // without progress
	timer     *time.Timer
}

func (e *Executor) newStall(t *ticket) *stall {
	s := &stall{ex: e, ticket: t, overdraft: overdraftOf(cmp.Or(t.caller, t.submission.task))}
	// Summing the progress costs time in a large executor, so a submitter that
	// has not stalled lately first waits a tick.
	if s.overdraft.Stalls.Load() > 0 {
		if s.mark = e.progress(t); s.mark != s.overdraft.Mark.Load() {
			s.reset()
		}
	}
	return s
}

func (s *stall) reset() {
	s.waited = 0
	s.overdraft.Stalls.Store(0)
	s.overdraft.Credit.Store(0)
}

// hasCredit reports whether the submitter may go past the capacity at once.
func (s *stall) hasCredit() bool {
	if key := s.ticket.key; key != nil && s.ex.holdsKey(s.ticket.caller, key.name) {
		return true
	}
	return s.overdraft.Credit.Load() > 0 && s.overdraft.Credit.Add(-1) >= 0
}

// tick returns nil for a nil stall.
func (s *stall) tick() <-chan time.Time {
	if s == nil {
		return nil
	}
	if s.timer == nil {
		s.timer = time.NewTimer(stallTick)
	} else {
		s.timer.Reset(stallTick)
	}
	return s.timer.C
}

func (s *stall) stop() {
	if s.timer != nil {
		s.timer.Stop()
	}
}

// isConfirmed follows a tick, and reports whether to go past the capacity.
func (s *stall) isConfirmed() bool {
	if mark := s.ex.progress(s.ticket); mark != s.mark {
		s.mark = mark
		s.reset()
		return false
	}
	s.waited += stallTick
	if s.overdraft.Stalls.Load() == 0 && s.waited < s.ex.patience() {
		return false
	}
	stalls := s.overdraft.Stalls.Add(1)
	s.overdraft.Mark.Store(s.mark)
	s.overdraft.Credit.Store(stalls*stalls - 1)
	return true
}

// patience goes by the first few workers, which are the ones most used.
func (e *Executor) patience() time.Duration {
	patience := minPatience
	all, size := e.roster()
	for _, w := range all[:min(size, 8)] {
		if times := w.times.Load(); times != nil {
			patience = max(patience, 3*times.meanRun())
		}
	}
	return min(patience, maxPatience)
}
