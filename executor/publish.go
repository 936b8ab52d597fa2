package executor

import (
	"sync/atomic"

	"github.com/heddle/heddle/internal/task"
)

// Other workers judge a queue by its published urgency, so a submitter whose task
// may raise that must put it in line, under the takers' lock. That costs more than
// all the rest. A task that would come after the head anyway is covered by it, and
// stays in the inbox. That takes a firm plugin: any other may care when it is given
// a task, as queue.Aging does.
//
// A submitter appends and then reads the cover. Whoever changes the cover takes it
// off and then empties the inbox. So no task stays there under a cover that is gone.

// cover is written under its worker's mu.
type cover struct {
	sunk  atomic.Bool                  // an ordinary task may come before a head
	alike atomic.Pointer[task.Options] // of the next unpinned task, unless it is ordinary
}

func (e *Executor) coversOrdinary(w *worker) bool { return e.firm.Load() && !w.cover.sunk.Load() }

func (e *Executor) covers(w *worker, t *task.Task, state task.State) bool {
	if t.Ordinary {
		return e.coversOrdinary(w)
	}
	return t.Options == w.cover.alike.Load() && !state.Has(task.Pinned)
}

func (c *cover) set(sunk bool, alike *task.Options) {
	if setFlag(&c.sunk, sunk); c.alike.Load() != alike {
		c.alike.Store(alike)
	}
}

// dueCover returns what w's cover should be. It needs w.mu.
func (w *worker) dueCover() (sunk bool, alike *task.Options) {
	free, own := &w.lines[unpinned], &w.lines[pinned]
	if spec := task.View(free.head.Task).Spec(); spec != nil && !spec.Ordinary && free.head.Firm {
		alike = spec.Options
	}
	return free.head.Urgency < 0 || own.head.Urgency < 0, alike
}

// stockAll puts all of w's tasks in line. It needs w.mu.
func (e *Executor) stockAll(w *worker) {
	w.cover.set(true, nil)
	e.stock(w, nil)
	w.cover.set(w.dueCover())
}

// renewCover follows a change of w's heads. It needs w.mu.
func (e *Executor) renewCover(w *worker) {
	if sunk, alike := w.dueCover(); sunk != w.cover.sunk.Load() || alike != w.cover.alike.Load() {
		e.stockAll(w)
	}
}

// publish shows other workers how urgent w's next tasks are. It needs w.mu.
func (e *Executor) publish(w *worker) {
	e.renewCover(w)
	var rank int64
	next := w.nextLine(true)
	if next != nil {
		rank = next.head.Urgency
	}
	setFlag(&w.stocked, next != nil || w.fed < len(w.batch))
	setFlag(&w.lined, next != nil)
	if w.rank.Load() != rank {
		w.rank.Store(rank)
	}
	before, urgency := w.urgency.Load(), w.lines[unpinned].head.Urgency
	if before == urgency {
		return
	}
	w.urgency.Store(urgency)
	if urgency > 0 && before <= 0 {
		e.urgent.Add(w.index())
		e.urgentCount.Add(1)
	} else if urgency <= 0 && before > 0 {
		e.urgent.Remove(w.index())
		e.urgentCount.Add(-1)
	}
	if urgency < 0 {
		e.lowly.Add(w.index())
	} else {
		e.lowly.Remove(w.index())
	}
}
