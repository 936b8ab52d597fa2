package execnats

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/heddle/heddle/result"
)

// ended decides what becomes of a task that has left the executor.
func (d *delivery) ended(err error) {
	if err == nil && d.count == 1 && d.takesReceipt() && d.fitsReceipt() {
		d.leave()
		d.worker.receipts.add(d)
		return
	}
	status := d.status(err)
	late := status != result.Failed && errors.Is(err, result.ErrLate)
	interrupted := status == result.Cancelled || status == result.Rejected ||
		// A handler may answer a stop with an error of its own.
		status == result.Failed && d.wasStopped()
	expired := hasPassed(d.envelope.deadline())

	var recalled bool
	d.update(func() { recalled = d.recalled })
	switch {
	case recalled:
		d.settle(d.ack)
	case status == result.Completed, late && interrupted: // the stop is none of the producer's business
		d.settle(func() error { return d.finish(result.Completed, nil) })
	case interrupted:
		d.settle(d.putBack)
	case late, status == result.TimedOut && (expired || d.context == nil):
		d.settle(func() error { return d.finish(status, err) })
	default:
		d.failed(status, err)
	}
}

func (d *delivery) wasStopped() bool {
	return d.worker.running.Err() != nil || d.context != nil && errors.Is(context.Cause(d.context), result.ErrShutdown)
}

// failed follows an attempt that failed or ran past its timeout.
func (d *delivery) failed(status result.Status, err error) {
	if d.envelope.Retry != nil {
		if delay, again := d.envelope.Retry.Delay(d.attempt, err); again {
			d.update(func() { d.history.Failures, d.history.NotBefore = d.attempt, time.Now().Add(delay).UTC() })
			d.settle(d.putBack)
			return
		}
	}
	d.settle(func() error {
		if err := d.bury(d.attempt, err); err != nil {
			return err
		}
		return d.finish(status, err)
	})
}

// refuse ends a task that this worker will not run.
func (d *delivery) refuse(reason error) error {
	if err := d.condemn(reason); err != nil {
		return err
	}
	return d.ack()
}

// condemn makes the task a dead letter, reports that, and ends its futures.
func (d *delivery) condemn(reason error) error {
	if err := d.bury(d.history.Failures, reason); err != nil {
		return err
	}
	d.worker.report(d.worker.life, fmt.Errorf("execnats: a task of kind %q is now a dead letter: %w", nameOf(d.route.kind), reason))
	if !validID(d.envelope.ID) {
		return nil
	}
	return d.storeOutcome(result.Failed, reason)
}

func (d *delivery) storeOutcome(status result.Status, err error) error {
	o := newOutcome(status, d.value, err)
	if status != result.Completed {
		o.Task = d.sequence
	}
	return d.worker.fleet.storeOutcome(d.worker.life, d.envelope.ID, o)
}

// finish stores the outcome, and only then acknowledges the task.
func (d *delivery) finish(status result.Status, err error) error {
	if err := d.storeOutcome(status, err); err != nil {
		return err
	}
	return d.ack()
}

// ack removes the task from the stream. It needs no answer: if it is lost, the
// task comes again and finds its outcome.
func (d *delivery) ack() error {
	if f := d.worker.fleet; d.history.sequence != 0 {
		_ = f.remove(d.worker.life, f.attempts, d.history.sequence) // it expires anyway
	}
	d.release(func(msg *nats.Msg) error {
		d.worker.lastAcks[route{kind: d.route.kind, priority: d.route.priority}] = msg.Reply
		return msg.Ack()
	})
	return nil
}

// flush waits until the server has applied the worker's acks. It queues them,
// and drops that queue at a shutdown. Those tasks would run again if it came
// back after their outcomes had expired. A consumer takes its acks in order, so
// it is enough to repeat the last one of each, and ask for an answer.
func (w *Worker) flush() error {
	limit := requestTimeout
	if w.fleet.embedded != nil {
		limit = patience // it syncs for each ack, and stops with this process
	}
	ctx, cancel := context.WithTimeout(w.life, limit)
	defer cancel()
	w.mu.Lock()
	subjects := slices.Collect(maps.Values(w.lastAcks))
	w.mu.Unlock()
	errs := []error{w.fleet.conn.FlushWithContext(ctx)}
	for _, subject := range subjects {
		_, err := w.fleet.conn.RequestWithContext(ctx, subject, []byte("+ACK"))
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// settle frees the task's room, and runs steps until they have released it.
func (d *delivery) settle(steps func() error) {
	d.leave()
	go d.insist(steps)
}

// insist repeats steps until they succeed, or the worker is abandoned. The task
// is kept alive meanwhile, so an outage of the server does not make it run again.
func (d *delivery) insist(steps func() error) bool {
	w := d.worker
	for {
		err := steps()
		if err == nil || w.life.Err() != nil {
			return err == nil
		}
		w.report(w.life, fmt.Errorf("execnats: task %s cannot be settled yet: %w", d.envelope.ID, err))
		if !pause(w.life, requestTimeout) {
			return false
		}
	}
}

func (d *delivery) leave() {
	var cancel context.CancelCauseFunc
	d.update(func() {
		d.left, cancel = true, d.cancel
		d.worker.unsettled++
	})
	if cancel != nil {
		cancel(nil)
	}
}

// release gives the server the last word on the task, and forgets it.
func (d *delivery) release(answer func(*nats.Msg) error) {
	w := d.worker
	d.update(func() {
		// Under the lock, so that the worker neither stops before this is sent,
		// nor takes the next delivery for this one. If it fails, AckWait does it.
		_ = answer(d.newest)
		delete(w.held, d.sequence)
		w.unsettled--
	})
}
