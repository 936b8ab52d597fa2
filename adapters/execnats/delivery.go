package execnats

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/retry"
)

// Info describes the stored task that a handler is running.
type Info struct {
	// ID is the same at every run of the task, so it can guard side effects.
	ID string
	// Attempt counts from 1. A run that a crash or a stop cut off is repeated
	// with the same number.
	Attempt int
}

// Current describes the stored task that ctx was derived from. It reports
// false outside a handler.
func Current(ctx context.Context) (Info, bool) {
	d := deliveryOf(ctx)
	if d == nil {
		return Info{}, false
	}
	return Info{ID: d.envelope.ID, Attempt: d.attempt}, true
}

// delivery is a task that a worker holds.
type delivery struct {
	worker   *Worker
	msg      *nats.Msg
	sequence uint64
	count    uint64 // how often the server has delivered it

	// Written by one goroutine after another, as the task moves on.
	route    route
	envelope envelope
	history  history
	attempt  int             // fixed at the start, since a context may outlive its attempt
	context  context.Context // the handler's, once that has been called
	value    []byte

	// Under Worker.mu.
	newest    *nats.Msg
	arrivedAt uint64                  // in ticks
	cancel    context.CancelCauseFunc // nil if nobody can cancel it
	children  int                     // its submissions that have not ended
	recalled  bool
	left      bool // it takes no room in the executor any more
}

type deliveryKey struct{}

func deliveryOf(ctx context.Context) *delivery {
	if ctx == nil {
		return nil
	}
	d, _ := ctx.Value(deliveryKey{}).(*delivery)
	return d
}

func (d *delivery) decode() (err error) {
	d.route = routeOf(d.msg.Subject)
	d.envelope, err = decodeEnvelope(d.msg.Data)
	if d.wasRequeued() {
		d.envelope.CallerDeadline = time.Time{} // that caller has had its answer
	}
	return err
}

func (d *delivery) wasRequeued() bool { return d.msg.Header.Get(requeuedHeader) != "" }

// open starts a task that has arrived. Only one with a past needs the server.
func (d *delivery) open() {
	switch err := d.decode(); {
	case err != nil:
		d.settle(func() error { return d.refuse(err) })
	case d.count > 1 || d.route.key != noKey:
		go d.resume()
	default:
		d.start()
	}
}

// maxLostDeliveries is how often a task may vanish with its worker. Without a
// limit, one that kills its process would kill every worker in turn, for ever.
const maxLostDeliveries = 10

// resume starts a task that may have run, or ended, before.
func (d *delivery) resume() {
	var ended bool
	if !d.insist(func() (err error) { ended, err = d.readPast(); return err }) {
		return
	}
	switch lost := d.lostDeliveries(); {
	case ended:
		d.settle(d.ack)
	case lost >= maxLostDeliveries:
		err := fmt.Errorf("execnats: the task was lost with its worker %d times, and may be what kills it", lost)
		d.settle(func() error { return d.refuse(err) })
	default:
		d.start()
	}
}

// start posts the task to the executor, or puts it back if it is not due.
func (d *delivery) start() {
	w, e := d.worker, &d.envelope
	if d.untilDue() > 0 || w.stopping.Err() != nil {
		d.settle(d.putBack)
		return
	}
	cancellation, recalled := d.cancellation()
	if recalled {
		d.settle(d.ack)
		return
	}
	d.attempt = d.history.Failures + 1
	handler := w.handlers[d.route.kind]
	opts := e.appendOptions([]executor.Option{
		executor.WithName(handler.name),
		executor.WithCancellation(cancellation),
		executor.WithWhenFull(executor.Block),
		executor.OnDone(d.ended),
	})
	ctx := e.continueTrace(context.WithValue(w.stopping, deliveryKey{}, d))
	err := w.executor.Post(ctx, func(ctx context.Context) (err error) {
		d.context = ctx
		d.value, err = handler.run(ctx, e.Arg)
		return err
	}, opts...)
	if errors.Is(err, context.DeadlineExceeded) {
		w.report(context.WithoutCancel(ctx), fmt.Errorf("execnats: task %s of kind %q was dropped: %w", e.ID, handler.name, err))
	}
	if err != nil {
		d.ended(err)
	}
}

// untilDue is how long the task must wait. Its deadline ends any wait.
func (d *delivery) untilDue() time.Duration {
	due := d.envelope.NotBefore
	if d.history.NotBefore.After(due) {
		due = d.history.NotBefore
	}
	if due.IsZero() {
		return 0
	}
	return min(max(time.Until(task.Earlier(due, d.envelope.deadline())), 0), maxDelay)
}

func (d *delivery) cancellation() (ctx context.Context, recalled bool) {
	w := d.worker
	if !d.hasAudience() {
		return w.running, false
	}
	ctx, cancel := context.WithCancelCause(w.running)
	w.mu.Lock()
	defer w.mu.Unlock()
	d.cancel = cancel
	d.recalled = d.recalled || w.recalled[0][d.sequence] || w.recalled[1][d.sequence]
	return ctx, d.recalled
}

// hasAudience reports whether a future may wait for the task, or cancel it.
func (d *delivery) hasAudience() bool { return d.envelope.Awaited || d.route.key != noKey }

// encodeResult runs inside the task, so that the executor sees a result that
// cannot be stored as the failure that it is.
func (d *delivery) encodeResult[R any](value R) ([]byte, error) {
	if !d.hasAudience() {
		return nil, nil
	}
	data, err := encode(value)
	if err != nil {
		return nil, retry.Permanent(fmt.Errorf("execnats: the result cannot be encoded: %w", err))
	}
	if err := d.worker.fleet.checkSize("result", data); err != nil {
		return nil, retry.Permanent(err)
	}
	if err := checkDepth(data); err != nil {
		return nil, retry.Permanent(fmt.Errorf("execnats: the result cannot be stored: %w", err))
	}
	return data, nil
}

// checkDepth refuses a result that would spoil the receipt that holds it, two
// levels down. encoding/json takes no more than maxDepth in all.
func checkDepth(value []byte) error {
	const maxDepth = 10_000
	if len(value) <= maxDepth {
		return nil
	}
	return jsontext.NewDecoder(bytes.NewBuffer(slices.Concat([]byte("[["), value, []byte("]]"))), wireFormat).SkipValue()
}

// status is that of a task which left the executor with err.
func (d *delivery) status(err error) result.Status {
	switch {
	case err == nil:
		return result.Completed
	case d.context == nil:
		return statusOf(err)
	}
	info, _ := executor.Current(d.context)
	return info.Status
}

// lendRoom lets the worker fetch one more task while d has submissions pending.
// Otherwise handlers that wait for their children could fill the fleet, and
// leave nobody to fetch those.
func (d *delivery) lendRoom() (giveBack func()) {
	d.update(func() { d.children++ })
	return func() { d.update(func() { d.children-- }) }
}

// update applies change under the lock, and keeps the worker's room in step.
func (d *delivery) update(change func()) {
	w := d.worker
	w.mu.Lock()
	defer w.mu.Unlock()
	defer w.wake()
	w.occupied -= d.room()
	change()
	w.occupied += d.room()
}

func (d *delivery) room() int {
	if d.left || d.children > 0 {
		return 0
	}
	return 1
}
