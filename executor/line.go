package executor

import (
	"errors"
	"fmt"

	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/queue"
)

// line is one instance of the queue plugin, under its worker's mu.
type line struct {
	plugin queue.TaskQueue
	size   int        // entries in plugin, dead ones too
	head   queue.Head // zero while size is 0
	// ledger has every entry in plugin and some that have left, in order of
	// arrival. It is how no plugin can lose a task.
	ledger []task.View
	// replaced: plugin stands in for a faulty one, and says nothing of the user's.
	replaced bool
}

var (
	errNoTask   = errors.New("it returned no task while it had some")
	errLostTask = errors.New("it lost a task")
)

func makeQueue(factory queue.Factory) (plugin queue.TaskQueue, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = newPanicError(value)
		}
	}()
	if plugin = factory(); plugin == nil {
		return nil, errors.New("the factory returned nil")
	}
	return plugin, nil
}

// isInOrder reports whether l's head shows that ordinary tasks go in order of arrival.
func (l *line) isInOrder() bool {
	spec := task.View(l.head.Task).Spec()
	return l.head.Firm && l.head.Urgency == 0 && spec != nil && spec.Ordinary
}

// waitsHere reports whether t is queued on w and unclaimed.
func (w *worker) waitsHere(t *task.Task) bool {
	state := t.Load()
	return state.Ready() && state.Worker() == w.id
}

// isLive reports whether entry still stands for a task that is queued on w.
func (w *worker) isLive(entry task.View) bool {
	t := entry.Task()
	if t == nil || !w.waitsHere(t) {
		return false
	}
	history := t.History()
	return history == nil || history.Entry.Load() == entry.Sequence()
}

// protect must be deferred around every use of l's plugin.
func (e *Executor) protect(w *worker, l *line) {
	if value := recover(); value != nil {
		e.replace(w, l, newPanicError(value))
	}
}

// replace reports a faulty plugin and moves its tasks to a built-in one.
func (e *Executor) replace(w *worker, l *line, err error) {
	who := "Config.Queue"
	if l.plugin != nil {
		who = fmt.Sprintf("queue %T", l.plugin)
	}
	e.fault(who, err)
	l.plugin, l.size, l.replaced = queue.Heap()(), 0, true
	for _, entry := range l.ledger {
		if w.isLive(entry) {
			l.plugin.Push(queue.Task(entry))
			l.size++
		}
	}
	e.refresh(w, l)
}

// feed pushes the entries of l's ledger from start on.
func (e *Executor) feed(w *worker, l *line, start int) {
	if start == len(l.ledger) {
		return
	}
	if l.plugin == nil {
		var err error
		if l.plugin, err = makeQueue(e.config.Queue); err != nil {
			e.replace(w, l, err)
			return
		}
	}
	defer e.protect(w, l)
	for _, entry := range l.ledger[start:] {
		l.plugin.Push(queue.Task(entry))
		l.size++
	}
	e.refresh(w, l)
}

// pop removes l's next entry, and claims its task for taker if it is live.
func (e *Executor) pop(w *worker, l *line, taker *worker) (t *task.Task, from task.State) {
	defer e.protect(w, l)
	entry := task.View(l.plugin.Pop())
	if entry.Task() == nil {
		e.replace(w, l, errNoTask)
		return nil, 0
	}
	l.size--
	if entry.Task().Host == &e.host && w.isLive(entry) {
		if state, ok := claim(entry.Task(), taker.id, 0); ok {
			t, from = entry.Task(), state
		}
	}
	e.refresh(w, l)
	return t, from
}

// refresh brings l's head and ledger up to date with its plugin.
func (e *Executor) refresh(w *worker, l *line) {
	if l.size > 0 {
		if l.head = l.plugin.Peek(); !e.firm.Load() && l.isInOrder() && !l.replaced {
			e.firm.Store(true)
		}
		if len(l.ledger) > 2*l.size+2*tidySlack {
			l.ledger = compact(l.ledger, w.isLive)
		}
		return
	}
	l.head = queue.Head{} // or it would keep the last task's result alive
	if l.ledger = compact(l.ledger, w.isLive); len(l.ledger) > 0 {
		e.replace(w, l, errLostTask)
	}
}

// repeek asks again for a head whose urgency may have grown with time.
func (e *Executor) repeek(w *worker, l *line) {
	defer e.protect(w, l)
	e.refresh(w, l)
}

// purge removes l's dead entries.
func (e *Executor) purge(w *worker, l *line) {
	if l.size == 0 {
		return
	}
	defer e.protect(w, l)
	l.plugin.DeleteFunc(func(entry queue.Task) bool { return !w.isLive(task.View(entry)) })
	// The ledger is read second, so it counts no more than the plugin holds.
	// What the plugin has beyond that died in between, and is popped in time.
	held := 0
	l.plugin.DeleteFunc(func(queue.Task) bool { held++; return false })
	l.size, l.ledger = min(held, l.size), compact(l.ledger, w.isLive)
	e.refresh(w, l)
}
