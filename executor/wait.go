package executor

import (
	"context"

	"github.com/heddle/heddle/internal/task"
)

// wait is one goroutine's wait with the context of a task. The zero wait
// stands for a caller that is no task.
type wait struct {
	ex      *Executor
	stay    *stay
	foreign bool

	yielded, over bool // under ex.mu
}

// beginWait makes t, a task of e, count as waiting.
func (e *Executor) beginWait(t *task.Task, foreign bool) *wait {
	e.mu.Lock()
	defer e.mu.Unlock()
	s := e.stayOf(t)
	if s != nil {
		s.waits++
		if foreign {
			s.foreign++
		}
		e.arrange(s)
	}
	return &wait{ex: e, stay: s, foreign: foreign}
}

// yield gives up the task's place for the rest of the wait.
func (w *wait) yield() {
	if w.stay == nil {
		return
	}
	w.change(func(s *stay) {
		if !w.yielded && !w.over {
			w.yielded = true
			s.yields++
		}
	})
	w.stay.task.MarkYielded()
}

func (w *wait) end() {
	w.change(func(s *stay) {
		w.over = true
		s.waits--
		if w.yielded {
			s.yields--
		}
		if w.foreign {
			s.foreign--
		}
	})
}

func (w *wait) change(edit func(*stay)) {
	if w.stay == nil {
		return
	}
	w.ex.mu.Lock()
	defer w.ex.mu.Unlock()
	if !w.stay.ended {
		edit(w.stay)
		w.ex.arrange(w.stay)
	}
}

// Blocking calls fn, which waits on something outside this library: a channel,
// a lock, the network. If ctx belongs to a task, the task gives up its place
// meanwhile, so that another can run. It carries on as soon as fn returns.
//
// Every blocked task keeps a goroutine, and Workers does not bound those. To
// bound concurrent I/O, set Workers and do not use Blocking.
func Blocking(ctx context.Context, fn func(context.Context) error) error {
	if err := checkCall(ctx, fn == nil); err != nil {
		return err
	}
	defer task.Yield(ctx)()
	return fn(ctx)
}
