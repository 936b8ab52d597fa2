package execnats

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// DeadLetter is a task that used up its attempts, or could not be decoded. It
// is kept until it is requeued or discarded.
type DeadLetter struct {
	// Sequence identifies the letter to [Fleet.Requeue] and [Fleet.Discard].
	Sequence uint64
	Kind     string
	// ID and Arg are the task's, as far as Envelope could be decoded.
	ID       string
	Arg      jsontext.Value
	Envelope []byte
	// Attempts counts the runs that failed, and Reason is the last error.
	Attempts int
	Reason   string
	Time     time.Time
}

// ErrNoLetter marks a sequence that is not that of a dead letter.
var ErrNoLetter = errors.New("execnats: there is no such dead letter")

const (
	reasonHeader   = "Heddle-Reason"
	attemptsHeader = "Heddle-Attempts"
	sequenceHeader = "Heddle-Sequence"
	// requeuedHeader is on a task that was a letter.
	requeuedHeader = "Heddle-Requeued"
)

// bury stores the task, unchanged, as a dead letter.
func (d *delivery) bury(attempts int, reason error) error {
	f, sequence := d.worker.fleet, strconv.FormatUint(d.sequence, 10)
	var header nats.Header
	// Only a message from another program can leave no room for headers.
	if len(d.msg.Data) <= f.maxPayload {
		header = nats.Header{
			jetstream.MsgIDHeader: {sequence},
			sequenceHeader:        {sequence},
			attemptsHeader:        {strconv.Itoa(attempts)},
			reasonHeader:          {url.QueryEscape(clip(reason.Error(), headerRoom/4))},
		}
	}
	_, err := f.publish(d.worker.life, f.layout.letter(d.route), d.msg.Data, header)
	return err
}

// DeadLetters lists the dead letters, oldest first, and reads each as it is
// needed. An error ends the list. Letters that arrive meanwhile are left out,
// so a loop that requeues each one ends even if they all fail again.
func (f *Fleet) DeadLetters(ctx context.Context) iter.Seq2[DeadLetter, error] {
	return func(yield func(DeadLetter, error) bool) {
		if err := f.listLetters(ctx, yield); err != nil {
			yield(DeadLetter{}, fmt.Errorf("execnats: list dead letters: %w", err))
		}
	}
}

func (f *Fleet) listLetters(ctx context.Context, yield func(DeadLetter, error) bool) error {
	if err := f.check(ctx); err != nil {
		return err
	}
	all := f.layout.letter(route{"*", "*", "*"})
	newest, err := f.last(ctx, f.dead, all)
	if newest == nil {
		return err
	}
	for from := uint64(1); ; {
		msg, err := f.next(ctx, f.dead, all, from)
		if msg == nil || msg.Sequence > newest.Sequence || !yield(letterOf(msg), nil) {
			return err
		}
		from = msg.Sequence + 1
	}
}

func letterOf(msg *jetstream.RawStreamMsg) DeadLetter {
	// Whatever cannot be read stays zero: that may be why the letter is here.
	e, _ := decodeEnvelope(msg.Data)
	attempts, _ := strconv.Atoi(msg.Header.Get(attemptsHeader))
	reason, _ := url.QueryUnescape(msg.Header.Get(reasonHeader))
	return DeadLetter{
		Sequence: msg.Sequence, Kind: nameOf(routeOf(msg.Subject).kind), Time: msg.Time,
		ID: e.ID, Arg: e.Arg, Envelope: msg.Data, Attempts: attempts, Reason: reason,
	}
}

// Requeue makes a dead letter a task again, with its ID and its options, and
// removes the letter. Attempts count from 1 again. Futures that have ended stay
// ended, and the deadline of the submitter's context no longer applies.
//
// If the time given to executor.WithDeadline has passed, the letter stays, and
// the error matches result.ErrRejected.
func (f *Fleet) Requeue(ctx context.Context, sequence uint64) error {
	return f.takeLetter(ctx, sequence, func(msg *jetstream.RawStreamMsg) error {
		e, _ := decodeEnvelope(msg.Data) // a newer worker may know better
		if hasPassed(e.Deadline) {
			return refusal(fmt.Errorf("its deadline passed at %s; send its Arg as a new task, or Discard it", e.Deadline.Format(time.RFC3339)))
		}
		if err := f.awaitBurial(ctx, msg); err != nil {
			return err
		}
		if validID(e.ID) {
			err := f.persist(ctx, func(ctx context.Context) error {
				return f.outcomes.Purge(ctx, jetstream.WithPurgeSubject(f.layout.ended(e.ID)))
			})
			if err != nil {
				return err
			}
		}
		r, letter := routeOf(msg.Subject), strconv.FormatUint(sequence, 10)
		header := f.onlyOnce(r, "requeue-"+letter)
		header.Set(requeuedHeader, letter)
		_, err := f.storeTask(ctx, r, msg.Data, header)
		return err
	})
}

// awaitBurial waits until the letter's task has left the stream. A letter is
// stored before its task's outcome, which would otherwise end the new task.
func (f *Fleet) awaitBurial(ctx context.Context, letter *jetstream.RawStreamMsg) error {
	sequence, _ := strconv.ParseUint(letter.Header.Get(sequenceHeader), 10, 64)
	if sequence == 0 {
		return nil
	}
	return f.insist(ctx, func() error {
		task, err := f.at(ctx, f.tasks, sequence)
		if task != nil {
			return errors.New("its worker has not finished with it; try again later")
		}
		return err
	})
}

// Discard deletes a dead letter.
func (f *Fleet) Discard(ctx context.Context, sequence uint64) error {
	return f.takeLetter(ctx, sequence, func(*jetstream.RawStreamMsg) error { return nil })
}

// takeLetter removes a letter once use has succeeded.
func (f *Fleet) takeLetter(ctx context.Context, sequence uint64, use func(*jetstream.RawStreamMsg) error) (err error) {
	if err := f.check(ctx); err != nil {
		return err
	}
	var msg *jetstream.RawStreamMsg
	if sequence != 0 {
		msg, err = f.at(ctx, f.dead, sequence)
	}
	if msg == nil && err == nil {
		return fmt.Errorf("%w: %d", ErrNoLetter, sequence)
	}
	if err == nil {
		err = use(msg)
	}
	if err == nil {
		err = f.remove(ctx, f.dead, sequence)
	}
	if err != nil {
		return fmt.Errorf("execnats: dead letter %d: %w", sequence, err)
	}
	return nil
}
