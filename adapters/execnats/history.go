package execnats

import (
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// history is what a worker stores about a task that it puts back.
//
// The task itself stays where it is. Sending a new copy for each attempt would
// need room in a stream that may be full. The server's count of deliveries
// cannot stand for attempts either, because delays and stops add to it.
type history struct {
	Version   int       `json:"v"`
	Failures  int       `json:"failures"`
	Delivery  uint64    `json:"delivery"`
	NotBefore time.Time `json:"not_before,omitzero"`

	sequence uint64 // of this record, or 0 if none is stored
}

// historyTTL is how long past its due time a history is kept. An ack removes
// it, so this only clears up after cancellations and crashes.
const historyTTL = 30 * 24 * time.Hour

// readPast reports whether the task has ended, and loads its history.
func (d *delivery) readPast() (ended bool, err error) {
	f, ctx, id := d.worker.fleet, d.worker.life, d.envelope.ID
	if d.count > 1 {
		msg, err := f.last(ctx, f.attempts, f.layout.attempt(id, d.sequence))
		if err != nil {
			return false, err
		}
		// A damaged record costs no more than the count of attempts.
		if msg != nil && decode(msg.Data, &d.history) == nil {
			d.history.sequence = msg.Sequence
		}
	}
	if ended, err := d.hasOutcome(); ended || err != nil {
		return ended, err
	}
	if d.history.sequence != 0 || !d.takesReceipt() {
		return false, nil
	}
	receipt, err := f.findReceipt(ctx, id, d.shelf())
	return receipt != nil, err
}

// hasOutcome removes a failure from before a Requeue. A worker that still held
// the old task may store that at any time, and it must not end the new one.
func (d *delivery) hasOutcome() (bool, error) {
	f, ctx := d.worker.fleet, d.worker.life
	outcome, err := f.findOutcome(ctx, d.envelope.ID)
	if outcome != nil && outcome.task != 0 && outcome.task < d.sequence && d.wasRequeued() {
		return false, f.remove(ctx, f.outcomes, outcome.sequence)
	}
	return outcome != nil, err
}

// lostDeliveries counts those since a worker last put the task back.
func (d *delivery) lostDeliveries() uint64 {
	accounted := d.history.Delivery
	if accounted == 0 && !d.envelope.NotBefore.IsZero() {
		accounted = 1 // see putBack
	}
	return d.count - min(d.count, accounted+1)
}

// nakBeat gathers delayed naks into bursts, at the same instants in every worker.
// Each one puts the consumer's only timer off by 10 ms, so under a steady flow
// no task would ever come due.
const nakBeat = 50 * time.Millisecond

// putBack hands the task to the server, which delivers it again when it is due.
func (d *delivery) putBack() error {
	// The first wait of a delayed task is the usual case, and needs no record.
	if d.count > 1 || d.history.Failures > 0 || d.envelope.NotBefore.IsZero() {
		f := d.worker.fleet
		d.history.Version, d.history.Delivery = version, d.count
		data, err := encode(d.history)
		if err != nil {
			return err
		}
		ttl := nats.Header{jetstream.MsgTTLHeader: {(d.untilDue() + historyTTL).String()}}
		if _, err := f.publish(d.worker.life, f.layout.attempt(d.envelope.ID, d.sequence), data, ttl); err != nil {
			return err
		}
	}
	pause(d.worker.life, min(d.untilDue(), time.Until(time.Now().Truncate(nakBeat).Add(nakBeat))))
	d.release(func(msg *nats.Msg) error { return msg.NakWithDelay(d.untilDue()) })
	return nil
}
