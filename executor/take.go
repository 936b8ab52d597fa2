package executor

import (
	"math"

	"github.com/heddle/heddle/internal/task"
)

const (
	// anyUrgency is below every head.
	anyUrgency = math.MinInt64
	// The first few workers keep buffers for a full queue, as a stream would
	// only grow them again. Thousands of workers cannot afford to.
	warmWorkers, warmBuffer = 64, 2 * DefaultQueueCapacity
)

// takeFrom claims the next task of w for taker, if its urgency is at least least,
// and no less than it seemed.
func (e *Executor) takeFrom(w, taker *worker, least int64) *task.Task {
	w.mu.Lock()
	if w.lines[unpinned].plugin == nil { // most of a large team never need one
		w.firm = e.firm.Load()
	}
	t, from := w.takeUnlined(taker, least)
	inOrder := t != nil
	for t == nil {
		e.stock(w, taker)
		l := w.nextLine(taker == w)
		if l == nil || l.head.Urgency < least {
			break
		}
		// If the head is dead, what is behind it may not be the most urgent task.
		inOrder, least = l.isInOrder(), l.head.Urgency
		t, from = e.pop(w, l, taker)
		e.renewCover(w)
		inOrder = inOrder && t != nil && w.nextLine(true) == nil
		w.firm = inOrder && !l.replaced
	}
	// After a task with retries, the next is likely one too, and would end the hand.
	if inOrder && t.Retry == nil && taker.runsTinyTasks() {
		taker.hand.deal(w)
	}
	if t != nil && taker == w {
		w.ownTakes++
	}
	e.publish(w)
	w.mu.Unlock()
	if t == nil {
		return nil
	}
	if taker != w {
		taker.steals.Add(1)
	}
	// The worker is busy before the task stops counting, so its load never dips.
	setFlag(&taker.busy, true)
	if w.depart(from) {
		e.makeWay(taker, w)
	}
	e.tidyIfDue(w)
	return t
}

// takeUnlined takes the next task of a stream without asking the plugin, if that
// is empty and has promised that ordinary tasks go in order of arrival.
func (w *worker) takeUnlined(taker *worker, least int64) (t *task.Task, from task.State) {
	if !w.firm || least > 0 || w.nextLine(true) != nil {
		return nil, 0
	}
	for t == nil && (w.fed < len(w.batch) || w.swapInbox()) && w.streaming {
		next := w.batch[w.fed]
		state, ordinary := w.claimOrdinary(next, taker)
		if !ordinary {
			break
		}
		if state != 0 {
			t, from = next, state
		}
		w.batch[w.fed] = nil
		if w.fed++; w.fed == len(w.batch) {
			w.recycleBatch()
		}
	}
	return t, from
}

// nextLine returns the line whose head runs first, or nil.
func (w *worker) nextLine(withPinned bool) *line {
	free, own := &w.lines[unpinned], &w.lines[pinned]
	switch {
	case own.size == 0 || !withPinned:
		if free.size == 0 {
			return nil
		}
		return free
	case free.size == 0 || own.head.Urgency > free.head.Urgency:
		return own
	case own.head.Urgency < free.head.Urgency:
		return free
	case own.head.Task.Sequence() < free.head.Task.Sequence():
		return own
	}
	return free
}

// stock moves tasks from w's inbox to its lines: as many as it takes to know
// which comes next for taker or, if that is nil, all of them.
func (e *Executor) stock(w, taker *worker) {
	for swapped := false; ; {
		next := w.nextLine(taker == w)
		if taker != nil && next != nil && next.head.Firm {
			return
		}
		if w.fed == len(w.batch) {
			if swapped || !w.swapInbox() {
				return
			}
			swapped = true
		}
		if taker == nil || next != nil {
			e.feedBatch(w, len(w.batch))
		} else {
			e.feedBatch(w, 1)
		}
	}
}

func (w *worker) swapInbox() bool {
	w.recycleBatch()
	w.inMu.Lock()
	w.batch, w.inbox, w.streaming = w.inbox, w.batch, w.ranLast
	w.inMu.Unlock()
	return len(w.batch) > 0
}

// recycleBatch readies a batch that is used up to be the next inbox.
func (w *worker) recycleBatch() {
	w.batch, w.fed = w.batch[:0], 0
	if size := cap(w.batch); size > warmBuffer || size > keptBuffer && w.id > warmWorkers {
		w.batch = nil
	}
}

// feedBatch puts up to most tasks of the batch in line.
func (e *Executor) feedBatch(w *worker, most int) {
	starts := [2]int{len(w.lines[unpinned].ledger), len(w.lines[pinned].ledger)}
	rest, used := w.batch[w.fed:], 0
	for ; used < len(rest) && most > 0; used++ {
		t := rest[used]
		state, ok := w.noteEntry(t, w.sequence+1)
		if !ok {
			continue
		}
		most--
		w.sequence++
		l := &w.lines[kindOf(state)]
		l.ledger = append(l.ledger, task.NewView(t, w.sequence))
	}
	clear(rest[:used])
	if w.fed += used; w.fed == len(w.batch) {
		w.recycleBatch()
	}
	for kind, start := range starts {
		e.feed(w, &w.lines[kind], start)
	}
}

// noteEntry makes sequence the live entry of t, if t waits on w. At any moment t
// may move to another worker, whose entry a plain store could overwrite.
func (w *worker) noteEntry(t *task.Task, sequence uint64) (state task.State, ok bool) {
	for history := t.History(); ; {
		var before uint64
		if history != nil {
			before = history.Entry.Load()
		}
		if state = t.Load(); !state.Ready() || state.Worker() != w.id {
			return state, false
		}
		if history == nil || history.Entry.CompareAndSwap(before, sequence) {
			return state, true
		}
	}
}
