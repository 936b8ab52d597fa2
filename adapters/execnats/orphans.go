package execnats

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The server records an ack first and removes the task afterwards. Killed in
// between, it keeps an orphan: a task that it neither delivers nor removes.
// That would take room for ever, and swallow every later submission of its
// idempotency key. Only from 2.15.4 on does it remove them when it starts.

var errOrphaned = errors.New("execnats: the server counts the task as acknowledged, but it has no outcome; it probably ran, and its outcome has expired")

// watchForOrphans costs one read for each lane and AckWait, while tasks flow.
func (w *Worker) watchForOrphans() {
	oldest := make(map[*lane]uint64)
	for pause(w.life, w.fleet.config.AckWait) {
		for _, l := range w.lanes {
			// After an error of the read, the next round tries again.
			task, _ := w.fleet.next(w.life, w.fleet.tasks, l.tasks, 1)
			if task == nil {
				continue
			}
			if task.Sequence == oldest[l] {
				if err := w.clearOrphans(l, task); err != nil && w.life.Err() == nil {
					w.report(w.life, fmt.Errorf("execnats: look for acknowledged tasks that the server has kept: %w", err))
				}
			}
			oldest[l] = task.Sequence
		}
	}
}

// clearOrphans removes l's tasks from the given one up to the ack floor.
func (w *Worker) clearOrphans(l *lane, task *jetstream.RawStreamMsg) error {
	f := w.fleet
	var floor uint64
	err := f.persist(w.life, func(ctx context.Context) error {
		consumer, err := f.tasks.Consumer(ctx, consumerName(l.kind, l.priority))
		if err == nil {
			floor = consumer.CachedInfo().AckFloor.Stream
		}
		return err
	})
	for err == nil && task != nil && task.Sequence <= floor {
		if err = w.clearOrphan(task); err == nil {
			task, err = f.next(w.life, f.tasks, l.tasks, task.Sequence+1)
		}
	}
	return err
}

func (w *Worker) clearOrphan(task *jetstream.RawStreamMsg) error {
	f := w.fleet
	// With no count, readPast skips the history, which could hide a receipt.
	d := &delivery{worker: w, msg: &nats.Msg{Subject: task.Subject, Header: task.Header, Data: task.Data}, sequence: task.Sequence}
	reason := d.decode()
	if reason == nil {
		ended, err := d.readPast()
		if err != nil {
			return err
		}
		if ended {
			return f.remove(w.life, f.tasks, d.sequence)
		}
		reason = errOrphaned
	}
	// If it has gone meanwhile, Requeue may be what took its outcome away.
	if still, err := f.at(w.life, f.tasks, d.sequence); still == nil {
		return err
	}
	if err := d.condemn(reason); err != nil {
		return err
	}
	return f.remove(w.life, f.tasks, d.sequence)
}
