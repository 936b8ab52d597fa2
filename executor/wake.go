package executor

import "runtime"

// Why no wake-up is lost
//
// A submitter (S1) counts the task in a queue, (S2) sets that worker's backlog
// bit, and (S3) wakes an idle worker unless one is searching. A worker that
// gives up (W1) marks its place idle and stops searching, and (W2) looks at the
// backlog once more. All of these are sequentially consistent, so either S3
// sees W1 and wakes somebody, or W2 sees S1 and S2.
//
// S3 may leave the task to a searcher. Every searcher ends either in W1 and W2,
// or by finding a task; and the last one to find a task repeats S3 if there is
// backlog left. So workers wake one after another for as long as there is work,
// and no faster than they get a core.
//
// Whoever clears a backlog bit looks at the queue again afterwards, and restores
// the bit and repeats S3 if it has a task. A pinned task skips the searchers: its
// submitter wakes that worker, and W2 checks the worker's own queue.
//
// verify/wake.pml is a model of this.

// advertise is S2 and S3.
func (e *Executor) advertise(w *worker) {
	e.backlog.Add(w.index())
	if e.needsSearcher() {
		e.mu.Lock()
		e.wakeSearcher(w)
		e.mu.Unlock()
	}
}

func (e *Executor) needsSearcher() bool { return e.idleCount.Load() > 0 && e.searching.Load() == 0 }

// wakeFor wakes w, which has a task, if it is idle.
func (e *Executor) wakeFor(w *worker) {
	if e.idle.Has(w.index()) {
		e.mu.Lock()
		e.wakeUp(w)
		e.mu.Unlock()
	}
}

// wakeSearcher wakes preferred, or else any idle worker. It needs mu.
func (e *Executor) wakeSearcher(preferred *worker) {
	if e.needsSearcher() {
		e.wakeUp(e.idlePlace(preferred))
	}
}

// wakeUp sends a goroutine to search from w, if w is idle. It needs mu.
func (e *Executor) wakeUp(w *worker) {
	if w == nil || !e.idle.Has(w.index()) || !e.isStarting() {
		return
	}
	e.occupy(w)
	e.searching.Add(1)
	w.wakeUps.Add(1)
	if w.sleeper {
		e.rouse(w, true)
	} else {
		e.spawn(func() { e.work(w) })
	}
}

// rouse ends the sleep of w's goroutine, to work or to exit. It needs mu.
func (e *Executor) rouse(w *worker, toWork bool) {
	w.sleeper = false
	e.sleepers--
	w.wake <- toWork
	w.wake = nil
}

// recheck is W2 for the place w. It needs mu.
func (e *Executor) recheck(w *worker) {
	e.fillIdle(w)
	if w.queuedOf(pinned) > 0 {
		e.wakeUp(w)
	}
	if e.needsSearcher() {
		if found := e.findBacklog(); found != nil {
			e.wakeSearcher(found)
		}
	}
}

// recheckAll makes up for the wake-ups that were refused while no task could
// start. It needs mu.
func (e *Executor) recheckAll() {
	e.housePlaceless()
	all, size := e.roster()
	for index := e.idle.Next(0, size); index >= 0 && (e.isStarting() || e.paused.Load()); index = e.idle.Next(index+1, size) {
		e.recheck(all[index])
	}
	e.fillOffers()
}

// stopSearching is called by a searcher that has found a task.
func (e *Executor) stopSearching() {
	if e.searching.Add(-1) == 0 && e.idleCount.Load() > 0 {
		if found := e.findBacklog(); found != nil {
			e.advertise(found)
		}
	}
}

func (w *worker) hasStealable() bool { return w.queuedOf(unpinned) > 0 || w.forks.open.Load() }

// findBacklog returns a worker that has something to steal, or nil. Its caller
// must wake a searcher for that worker.
func (e *Executor) findBacklog() *worker {
	all := e.team.Load().all
	for index := e.backlog.Next(0, len(all)); index >= 0; index = e.backlog.Next(index+1, len(all)) {
		if w := all[index]; w.hasStealable() || e.clearBacklog(w) {
			return w
		}
	}
	return nil
}

// clearBacklog clears w's bit, and reports whether it had to restore it.
func (e *Executor) clearBacklog(w *worker) (restored bool) {
	e.backlog.Remove(w.index())
	if restored = w.hasStealable(); restored {
		e.backlog.Add(w.index())
	} else {
		w.letGo()
	}
	return restored
}

// confirmBacklog reports whether w has something to steal, and corrects its bit.
func (e *Executor) confirmBacklog(w *worker) bool {
	if w.hasStealable() {
		return true
	}
	restored := e.clearBacklog(w)
	if restored {
		e.advertise(w)
	}
	return restored
}

// maxSleepers bounds the goroutines that an idle executor keeps. Starting one
// costs little more than waking one.
func maxSleepers() int { return max(64, 2*runtime.GOMAXPROCS(0)) }
