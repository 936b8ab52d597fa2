package executor

import (
	"github.com/heddle/heddle/internal/task"
)

// tidy removes the entries of tasks that were claimed from outside.
func (e *Executor) tidy(w *worker) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.dead.Store(0)
	w.inMu.Lock()
	w.inbox = compact(w.inbox, w.waitsHere)
	w.inMu.Unlock()
	w.compactBatch()
	for kind := range w.lines {
		e.purge(w, &w.lines[kind])
	}
	e.publish(w)
}

// tidySlack is how many more dead entries than live ones a queue may have.
const tidySlack = 32

// tidyIfDue follows a task's departure from w. Nobody looks at a queue with no
// live task, so that may keep no dead entry at all.
func (e *Executor) tidyIfDue(w *worker) {
	if dead := w.dead.Load(); dead > 0 {
		if live := int64(w.queued()); live == 0 || dead > live+tidySlack {
			e.tidy(w)
		}
	}
}

func (w *worker) compactBatch() {
	if w.fed < len(w.batch) {
		w.batch = compact(w.batch, func(t *task.Task) bool { return t != nil && w.waitsHere(t) })
		w.fed = 0
	}
}

// letGo keeps an empty worker from holding on to tasks that have ended. It may
// be called under any lock; whoever has the worker's locks will leave it tidy.
func (w *worker) letGo() {
	if w.hasSlab.Load() && w.inMu.TryLock() {
		w.slab.Release()
		w.hasSlab.Store(false)
		w.inMu.Unlock()
	}
	if w.stocked.Load() && w.mu.TryLock() {
		w.compactBatch()
		setFlag(&w.stocked, w.lined.Load() || len(w.batch) > 0)
		w.mu.Unlock()
	}
}

// collect appends to found the tasks queued on w, oldest first within each line.
func (w *worker) collect(found []*task.Task) []*task.Task {
	w.mu.Lock()
	defer w.mu.Unlock()
	for kind := range w.lines {
		for _, entry := range w.lines[kind].ledger {
			if w.isLive(entry) {
				found = append(found, entry.Task())
			}
		}
	}
	w.inMu.Lock()
	defer w.inMu.Unlock()
	for _, tasks := range [][]*task.Task{w.batch[w.fed:], w.inbox} {
		for _, t := range tasks {
			if w.waitsHere(t) {
				found = append(found, t)
			}
		}
	}
	return found
}
