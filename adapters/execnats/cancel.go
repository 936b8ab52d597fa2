package execnats

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"
)

// deadlineGrace is how long past its deadline a task has to report its own
// ending. After that its producer ends it, since no worker may ever fetch it.
const deadlineGrace = time.Second

// cutOff ends a stored task from outside, in this order:
//
//  1. Store the outcome. No later ending counts.
//  2. Delete the task, so that no worker fetches it, and its room is free.
//  3. Tell the workers, one of which may hold it. That message can be lost, so
//     they also look for the outcomes of the tasks that they hold for long.
func (w *waiter) cutOff(ctx context.Context, reason error) error {
	f := w.fleet
	w.cutting.RLock()
	defer w.cutting.RUnlock()
	err := f.storeOutcome(ctx, w.id, newOutcome(statusOf(reason), nil, reason))
	if err == nil {
		err = w.recall(ctx)
	}
	var ended *ending
	if err == nil {
		ended, err = w.findEnding(ctx) // the task may have ended first
	}
	if err != nil {
		return fmt.Errorf("execnats: cancel task %s: %w", w.id, err)
	}
	if ended != nil {
		w.receive(*ended)
	}
	return nil
}

// recall is steps 2 and 3.
func (w *waiter) recall(ctx context.Context) error {
	f, sequence := w.fleet, w.sequence
	if sequence == 0 {
		msg, err := w.findTask(ctx)
		if msg == nil {
			return err
		}
		sequence = msg.Sequence
	}
	if err := f.remove(ctx, f.tasks, sequence); err != nil {
		return err
	}
	return f.persist(ctx, func(context.Context) error {
		return f.conn.Publish(f.layout.cancel(), strconv.AppendUint(nil, sequence, 10))
	})
}

// withdraw follows the end of a submission's context or deadline.
func (w *waiter) withdraw(reason error) {
	f := w.fleet
	// A duplicate stops waiting, but leaves alone the task that it joined.
	if w.sequence != 0 {
		if err := w.cutOff(f.life, reason); err != nil && !errors.Is(err, ErrClosed) && f.life.Err() == nil {
			f.report(err)
		}
	}
	w.fail(reason)
}
