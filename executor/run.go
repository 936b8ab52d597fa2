package executor

import "github.com/heddle/heddle/internal/task"

// seat is the place that a goroutine holds for the tasks that it runs, or none.
// A task may lend or give up that place, so after a run, and during a Goexit,
// the seat has what the goroutine holds then.
type seat struct {
	place  *worker
	lender *task.Task // the waiter that is owed the place, or nil

	// Only a worker goroutine has a turn.
	turn   int        // how many more tasks of a key may follow
	sequel *task.Task // the one that does; it is claimed
}

// run takes a claimed task to its ending.
func (e *Executor) run(t *task.Task, seat *seat) {
	history := t.History()
	if t.MayBeOver() && t.Over() && !t.Dedicated {
		t.Set(task.Taken)
		e.finish(t, skipped(t), seat)
		return
	}
	var timed stopwatch
	if w := seat.place; w != nil {
		if !t.Load().Has(task.Inlined) {
			if code, name := t.Code(), nameOf(t); !w.shows(code, name) {
				w.show(code, name)
			}
		}
		if history == nil {
			if seat.isAtFirstSequel() {
				timed = stopwatch{w, e.now(), 1}
			} else if w.untimed++; w.untimed >= w.stride.Load() {
				timed = e.startWatch(w)
			}
		}
	}

	self, returned := t, false
	defer func() {
		if !returned {
			end := ending{status: task.Failed, err: newPanicError(recover()), panicked: true}
			e.conclude(t, self, end, seat)
		}
	}()
	if history != nil || !t.Simple {
		e.begin(t, history)
		if t.Retry != nil {
			self = e.newAttempt(t, seat.place == nil)
			e.observeAttemptStart(self)
		}
	}
	err := t.Run(self)
	if timed.weight > 0 {
		e.stopWatch(timed)
	}
	succeeded := err == nil && (!self.MayBeOver() || !self.Over())
	if succeeded && history == nil && t.OnDone == nil && !e.faulty.Load() {
		returned = true
		e.complete(t, seat)
		return
	}
	end := ending{status: task.Completed}
	if !succeeded {
		// An error whose methods panic, such as a nil *fs.PathError, must do so
		// here, where that is the task's own panic.
		_ = hasPanic(err)
		end = judge(self, err)
	}
	returned = true
	e.conclude(t, self, end, seat)
}

func nameOf(t *task.Task) *string {
	if t.Name == "" {
		return nil
	}
	return &t.Name
}

// begin does what comes before the first run of a task. history may be nil.
func (e *Executor) begin(t *task.Task, history *task.History) {
	if history != nil && history.Attempt.Add(1) > 1 {
		return
	}
	if t.Key != "" {
		e.keyStarted(t)
	}
	if history != nil {
		history.Started.Store(e.now())
	}
	if e.Observed() {
		e.observeTaskStart(t)
	}
}

// conclude follows a run of t whose context was self.
func (e *Executor) conclude(t, self *task.Task, end ending, seat *seat) {
	if self == t {
		e.finish(t, end, seat)
	} else {
		e.concludeAttempt(t, self, end, seat)
	}
}
