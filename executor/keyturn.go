package executor

import "github.com/heddle/heddle/internal/task"

// A trip through a queue costs a tiny task several times its own time. So once
// there has been a stream, a worker that ends one goes straight on to the next task
// of its key, whose memory is in its cache.

// keyTurn is how many tasks of a key may run in a row that way.
const keyTurn = 16

// hasTurnLeft reports whether the holder of seat may go on with its key. That
// skips the policy and the queue plugin, so both must have allowed it.
func (e *Executor) hasTurnLeft(seat *seat) bool {
	w := seat.place
	return seat.turn > 0 && w != nil && w.runsTinyTasks() && e.keyRuns.Load() && e.firm.Load() &&
		!e.attention.Load() && e.urgentCount.Load() == 0 && !w.lined.Load() && !w.hasPinned()
}

// isAtFirstSequel marks the run of a turn that is always timed. The worker's last
// sample may be of other tasks, and a slow key must not get a whole turn by that.
func (s *seat) isAtFirstSequel() bool { return s.turn == keyTurn-2 }

// bequeath claims the held task t as the sequel of heir.
func (e *Executor) bequeath(t *task.Task, heir *seat) bool {
	from := t.Load()
	if !from.Unclaimed() || !t.Swap(from, from.At(task.Running, heir.place.id)&^task.Held) {
		return false
	}
	e.plucked(from)
	heir.sequel = t
	return true
}

// runTurn runs t, and the sequels that its key leaves in seat.
func (e *Executor) runTurn(t *task.Task, seat *seat) {
	for seat.turn = keyTurn - 1; t != nil; seat.turn-- {
		e.run(t, seat)
		t, seat.sequel = seat.sequel, nil
	}
}
