package executor

import "github.com/heddle/heddle/internal/task"

// Locking a queue for each tiny task would cost more than the task. So when the
// plugin has said that ordinary tasks go in order of arrival, and it holds nothing
// else, a taker copies the next few from the batch to its hand.
//
// They stay queued, and a thief may take them. A hand is only a hint of what to
// try next, so one that is stuck behind a long task strands nothing.

const handSize = 64

// hand belongs to the holder of a place.
type hand struct {
	from      *worker
	next, end int
	played    uint64
	tasks     *[handSize]*task.Task
}

// deal needs from.mu.
func (h *hand) deal(from *worker) {
	rest := from.batch[from.fed:]
	if len(rest) == 0 {
		return
	}
	if h.tasks == nil {
		h.tasks = new([handSize]*task.Task)
	}
	h.from, h.next, h.end = from, 0, copy(h.tasks[:], rest)
}

func (w *worker) discardHand() {
	h := &w.hand
	if h.end == 0 {
		return
	}
	if h.from != w {
		w.steals.Add(h.played)
	}
	clear(h.tasks[:h.end])
	h.next, h.end, h.played = 0, 0, 0
}

// playHand claims the next task in w's hand, unless something may go first.
func (e *Executor) playHand(w *worker) *task.Task {
	h := &w.hand
	for h.next < h.end && e.urgentCount.Load() == 0 && !h.from.lined.Load() && !w.lined.Load() {
		t := h.tasks[h.next]
		h.next++
		// The entry stays in the batch, and would stand for a further attempt too.
		if t.Retry != nil || h.from != w && w.hasPinned() {
			break
		}
		from, ordinary := h.from.claimOrdinary(t, w)
		if !ordinary {
			break
		}
		if from != 0 {
			w.turn++
			h.played++
			if h.from.depart(from) {
				e.makeWay(w, h.from)
			}
			return t
		}
	}
	if h.end > 0 {
		e.tidyIfDue(h.from)
	}
	w.discardHand()
	return nil
}
