package executor

import (
	"context"
	"fmt"
	"runtime"

	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/waitstrategy"
)

// shift is what a worker goroutine knows about itself.
type shift struct {
	seat
	searching bool
	bell      chan bool
}

// work is the body of a worker goroutine. It starts as a searcher.
func (e *Executor) work(w *worker) {
	s := shift{place: w, searching: true}
	// After a Goexit the place passes to a new goroutine.
	defer func() {
		if s.searching {
			e.searching.Add(-1)
		}
		if t, w := s.sequel, s.place; t != nil {
			e.mu.Lock()
			defer e.mu.Unlock()
			e.spawn(func() { e.runLoan(t, &seat{place: w}) })
			return
		}
		e.release(s.place)
	}()
	for misses := 0; s.place != nil; {
		t, allowed := e.find(s.place)
		if t == nil {
			if misses++; !allowed || !e.linger(&s, misses) {
				e.park(&s)
				misses = 0
			}
			continue
		}
		if misses = 0; s.searching {
			s.searching = false
			e.stopSearching()
		}
		e.runTurn(t, &s.seat)
		if w := s.place; w != nil && w.yieldIn > 0 {
			if w.yieldIn--; w.yieldIn == 0 {
				e.yieldToSubmitter()
			}
		}
	}
}

// A submitter that a worker lets in is woken on that worker's core. With every
// core busy it would wait there until all queues were empty, and then cores would
// stand idle until it had refilled them. So the worker makes way, halfway down.
const maxYieldIn = DefaultQueueCapacity / 2

// yieldToSubmitter does not make way for a crowd. That would all run before the
// worker did, and all block again, so that every task cost a sleep and a wake-up.
func (e *Executor) yieldToSubmitter() {
	if asleep := int(e.room.asleep.Load()); asleep > 0 && asleep <= e.team.Load().size {
		runtime.Gosched()
	}
}

// find claims a task for w. It reports false if w may not start one now.
func (e *Executor) find(w *worker) (t *task.Task, allowed bool) {
	if !e.attention.Load() {
		if t = e.playHand(w); t == nil {
			t = e.next(w)
		}
		return t, true
	}
	w.discardHand()
	if !e.permit(w) {
		return nil, false
	}
	t = e.next(w)
	if e.config.RateLimit != nil && (t == nil || isHelper(t) || t.Over()) {
		e.refundToken()
	}
	return t, true
}

// linger carries out the wait strategy, and reports whether to look again.
func (e *Executor) linger(s *shift, misses int) bool {
	step := e.waitStep(misses)
	if step == waitstrategy.StepPark {
		return false
	}
	if !s.searching {
		s.searching = true
		e.searching.Add(1)
		setFlag(&s.place.busy, false)
	}
	if step == waitstrategy.StepYield {
		runtime.Gosched()
	}
	return true
}

func (e *Executor) waitStep(misses int) (step waitstrategy.Step) {
	if misses >= waitstrategy.MaxMisses {
		return waitstrategy.StepPark
	}
	plugin := *e.wait.Load()
	defer func() {
		var err error
		switch value := recover(); {
		case value != nil:
			err = newPanicError(value)
		case step < waitstrategy.StepPark || step > waitstrategy.StepSpin:
			err = fmt.Errorf("it returned the unknown step %d", step)
		default:
			return
		}
		step = waitstrategy.StepPark
		e.report(context.Background(), e.faultError(fmt.Sprintf("wait strategy %T", plugin), err))
	}()
	return plugin.Next(misses)
}

// park gives up the place, and sleeps until it is given back. If the goroutine
// is not needed any more, s.place stays nil.
func (e *Executor) park(s *shift) {
	e.reportFaults()
	w := s.place
	s.place = nil
	w.parks.Add(1)

	e.mu.Lock()
	sleeps := !w.sleeper && e.sleepers < e.sleeperLimit && !w.retired.Load()
	if sleeps {
		// The bell is the goroutine's own, so a ring that is meant for one
		// sleeper cannot reach the next.
		if s.bell == nil {
			s.bell = make(chan bool, 1)
		}
		w.sleeper, w.wake = true, s.bell
		e.sleepers++
	}
	if s.searching {
		s.searching = false
		e.searching.Add(-1)
	}
	e.releaseLocked(w)
	e.mu.Unlock()

	if sleeps && <-s.bell {
		s.place, s.searching = w, true
	}
}
