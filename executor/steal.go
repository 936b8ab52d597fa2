package executor

import (
	"github.com/heddle/heddle/internal/bitset"
	"github.com/heddle/heddle/internal/task"
)

// A thief takes one task at a time, straight from its victim's queue. Moving
// half the queue would save locking, but would reorder tasks and need room.

const (
	// ownEvery is how often a worker runs a task of its own whatever others have.
	ownEvery = 32
	// watchEvery is how often a busy worker checks on another.
	watchEvery = 40
	// scanLimit bounds the queues that one search compares.
	scanLimit = 32
)

// suspect is a worker that may be stuck in a long task with others behind it.
type suspect struct {
	worker *worker
	takes  uint64 // its progress when it came under suspicion
	stuck  bool
	rested bool
}

// next claims the task that the holder of w should run, or returns nil. An urgency
// that falls at a look was that of a dead entry, so the choice is made again.
func (e *Executor) next(w *worker) *task.Task {
	w.turn++
	stealing := !e.config.NoStealing
	for again := true; again; {
		rank := w.rank.Load()
		if stealing && w.turn%ownEvery != 0 {
			if t := e.stealAhead(w, rank); t != nil {
				return t
			}
		}
		if !w.hasEntries() {
			break
		}
		if t := e.takeFrom(w, w, anyUrgency); t != nil {
			return t
		}
		again = w.rank.Load() < rank
	}
	if stealing {
		if t := e.stealAny(w); t != nil {
			return t
		}
	}
	return e.stealFork(w, nil)
}

// stealAhead takes a task that goes before thief's own, whose urgency is rank.
func (e *Executor) stealAhead(thief *worker, rank int64) *task.Task {
	for again := rank < 0 || e.urgentCount.Load() > 0; again; {
		victim, urgency := e.mostUrgent(thief, rank)
		if victim == nil {
			break
		}
		if t := e.takeFrom(victim, thief, rank+1); t != nil {
			return t
		}
		again = victim.urgency.Load() < urgency
	}
	if thief.isTimeToWatch() {
		return e.rescue(thief)
	}
	return nil
}

// isTimeToWatch alternates with the worker's own tasks while its suspect is stuck.
func (w *worker) isTimeToWatch() bool {
	if s := &w.suspect; s.stuck {
		s.rested = !s.rested
		return !s.rested
	}
	if w.turn < w.watchAt {
		return false
	}
	w.watchAt = w.turn + watchEvery
	return true
}

// hasEntries leaves the submitters' cache line alone while it can.
func (w *worker) hasEntries() bool { return w.stocked.Load() || w.queued() > 0 }

// mostUrgent returns another worker whose next task is more urgent than rank, or nil.
func (e *Executor) mostUrgent(thief *worker, rank int64) (victim *worker, best int64) {
	all := e.team.Load().all
	best = rank
	among := func(candidates, except bitset.Set) {
		looks := 0
		candidates.AroundNotIn(except, int(thief.turn*scanLimit%uint(len(all))), len(all), func(index int) bool {
			w := all[index]
			if urgency := w.urgency.Load(); urgency > best && w != thief && w.queuedOf(unpinned) > 0 {
				victim, best = w, urgency
			}
			looks++
			return looks < scanLimit
		})
	}
	if among(e.urgent, nil); best < 0 {
		among(e.backlog, e.lowly)
	}
	if best < 0 {
		among(e.lowly, nil)
	}
	return victim, best
}

// stealAny takes any unpinned task. It stays with one victim while that has
// ordinary tasks, and leaves the less urgent ones for last.
func (e *Executor) stealAny(thief *worker) *task.Task {
	if w := thief.victim; w != nil {
		if w.hasEntries() {
			if t := e.takeFrom(w, thief, 0); t != nil {
				return t
			}
		}
		thief.victim = nil
	}
	var t *task.Task
	all := e.team.Load().all
	try := func(index int) bool {
		if w := all[index]; w.queuedOf(unpinned) == 0 {
			e.confirmBacklog(w)
		} else {
			t, thief.victim = e.takeFrom(w, thief, anyUrgency), w
		}
		return t == nil
	}
	e.backlog.AroundNotIn(e.lowly, thief.id, len(all), try)
	if t == nil && e.lowly.Next(0, len(all)) >= 0 {
		if best, _ := e.mostUrgent(thief, anyUrgency); best == nil || try(best.index()) {
			e.backlog.Around(thief.id, len(all), try)
		}
	}
	if thief.victim == thief {
		thief.victim = nil
	}
	return t
}

// rescue takes a task from behind a long one, though the thief has its own.
func (e *Executor) rescue(thief *worker) *task.Task {
	s := &thief.suspect
	from := thief.id
	if w := s.worker; w != nil {
		if e.progressOf(w) == s.takes {
			if t := e.takeFrom(w, thief, thief.rank.Load()); t != nil {
				s.stuck = true
				return t
			}
		}
		from = w.id
	}
	*s = suspect{}
	if !thief.stocked.Load() && thief.queued() == 0 && thief.victim == nil {
		return nil // it is about to steal anyway
	}
	all := e.team.Load().all
	e.backlog.Around(from, len(all), func(index int) bool {
		if w := all[index]; w != thief && w != thief.victim && e.confirmBacklog(w) {
			*s = suspect{worker: w, takes: e.progressOf(w)}
		}
		return s.worker == nil
	})
	return nil
}

// progressOf returns a number that stands still while w is in one task.
func (e *Executor) progressOf(w *worker) uint64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	if free := &w.lines[unpinned]; free.size > 0 && !free.head.Firm {
		e.repeek(w, free)
	}
	return w.ownTakes
}
