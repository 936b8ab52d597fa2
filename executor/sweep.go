package executor

import (
	"sync/atomic"
	"time"

	"github.com/heddle/heddle/internal/task"
)

// Watching the context of each queued task would cost more than running it. So
// cancelled tasks are looked for only while somebody lacks room.
const (
	firstSweep = time.Millisecond
	lastSweep  = 32 * time.Millisecond
	// sweepRest keeps sweeping under a twentieth of the time.
	sweepRest = 20
)

type sweeper struct {
	armed  atomic.Bool
	restTo atomic.Int64 // a reading of the clock
}

// sweep ends the queued tasks whose context is over, unless it has just done
// so, and reports whether it found any.
func (e *Executor) sweep() (found bool) {
	if !e.mortal.Load() {
		return false
	}
	start := e.now()
	if start < e.room.sweeper.restTo.Load() {
		return false
	}
	for _, t := range e.unstarted() {
		if t.Over() && e.drop(t) {
			found = true
		}
	}
	if end := e.now(); !found {
		e.room.sweeper.restTo.Store(end + sweepRest*(end-start))
	}
	return found
}

// startSweeping sweeps now and then for as long as a submitter is blocked.
func (e *Executor) startSweeping() {
	if armed := &e.room.sweeper.armed; !armed.Load() && armed.CompareAndSwap(false, true) {
		e.sweepAfter(firstSweep)
	}
}

func (e *Executor) sweepAfter(delay time.Duration) {
	time.AfterFunc(delay, func() {
		again := func() { e.sweepAfter(min(2*delay, lastSweep)) }
		if e.room.blocked.Load() > 0 {
			defer again()
			e.sweep()
			return
		}
		armed := &e.room.sweeper.armed
		if armed.Store(false); e.room.blocked.Load() > 0 && armed.CompareAndSwap(false, true) {
			again()
		}
	})
}

// unstarted returns the accepted tasks that are not running. Those that wait for
// a key come first, as ending another would let them move.
func (e *Executor) unstarted() []*task.Task {
	tasks := e.naps.collect(e.keys.collect(nil))
	for _, w := range e.team.Load().all {
		if w.queued() > 0 {
			tasks = w.collect(tasks)
		}
	}
	return tasks
}
