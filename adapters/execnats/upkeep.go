package execnats

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
)

var errRecalled = errors.New("execnats: the task was ended by its producer")

// tick is short enough that a task outlives the loss of a keep-alive or two.
func (w *Worker) tick() time.Duration { return min(w.fleet.config.AckWait/5, 2*time.Second) }

func (w *Worker) everyTick(fn func()) {
	for pause(w.life, w.tick()) {
		fn()
	}
}

// keepAlive restarts the AckWait of the tasks that have been here for a tick.
// It never waits for the server.
func (w *Worker) keepAlive() {
	// Sent under the lock, or one could follow a nak and replace its delay.
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, d := range w.held {
		if d.arrivedAt < w.ticks {
			_ = d.newest.InProgress() // the next tick tries again
		}
	}
	w.ticks++
	w.recalled = [2]map[uint64]bool{{}, w.recalled[0]}
}

func (w *Worker) receiveCancel(msg *nats.Msg) {
	if sequence, err := strconv.ParseUint(string(msg.Data), 10, 64); err == nil {
		w.recall(sequence)
	}
}

func (w *Worker) recall(sequence uint64) {
	var cancel context.CancelCauseFunc
	w.mu.Lock()
	w.recalled[0][sequence] = true
	if d := w.held[sequence]; d != nil {
		d.recalled, cancel = true, d.cancel
	}
	w.mu.Unlock()
	if cancel != nil {
		cancel(errRecalled)
	}
}

// repair makes up for a cancellation that was lost, and a consumer that was
// deleted. It runs apart from keepAlive, because it waits for the server.
func (w *Worker) repair() {
	var (
		long    []*delivery
		missing []*lane
	)
	w.mu.Lock()
	for _, d := range w.held {
		if d.cancel != nil && !d.left && !d.recalled && d.arrivedAt+1 < w.ticks {
			long = append(long, d)
		}
	}
	for _, l := range w.lanes {
		if l.missing {
			l.missing, missing = false, append(missing, l)
		}
	}
	w.mu.Unlock()

	for _, d := range long {
		// After an error, the next tick tries again.
		if ended, _ := w.fleet.findOutcome(w.life, d.envelope.ID); ended != nil {
			w.recall(d.sequence)
		}
	}
	for _, l := range missing {
		err := w.fleet.persist(w.life, func(ctx context.Context) error { return w.fleet.createConsumer(ctx, l) })
		if err != nil && w.life.Err() == nil {
			w.report(w.life, err)
		}
	}
}
