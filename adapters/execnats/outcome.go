package execnats

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/heddle/heddle/result"
)

// outcome is how a task ended, as it is stored.
type outcome struct {
	Version int            `json:"v"`
	Status  string         `json:"status"`
	Value   jsontext.Value `json:"value,omitempty"`
	Error   string         `json:"error,omitzero"`
	Late    bool           `json:"late,omitzero"`
	Panic   string         `json:"panic,omitzero"`
	Stack   string         `json:"stack,omitzero"`
	// Task is the sequence of the task, if it did not complete on a worker.
	Task uint64 `json:"task,omitzero"`
}

const (
	maxErrorBytes = 4 << 10
	maxStackBytes = 8 << 10
)

func newOutcome(status result.Status, value []byte, err error) outcome {
	o := outcome{Version: version, Status: status.String(), Value: value, Late: status != result.Failed && errors.Is(err, result.ErrLate)}
	if err != nil {
		o.Error = clip(err.Error(), maxErrorBytes)
	}
	if panicked, ok := errors.AsType[*result.PanicError](err); ok {
		o.Panic, o.Stack = clip(fmt.Sprint(panicked.Value), maxErrorBytes), clip(string(panicked.Stack), maxStackBytes)
	}
	return o
}

func clip(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}

// ending is what a future needs of an outcome or a receipt.
type ending struct {
	status   result.Status
	value    []byte
	err      error
	sequence uint64 // of its record, if that was looked up
	task     uint64 // outcome.Task
}

func completed(value []byte) ending { return ending{status: result.Completed, value: value} }

// decodeOutcome takes bad data for a failure.
func decodeOutcome(data []byte) ending {
	var o outcome
	if err := decode(data, &o); err != nil {
		return ending{status: result.Failed, err: fmt.Errorf("execnats: the outcome cannot be decoded: %w", err)}
	}
	var status result.Status
	remote := &wordedError{text: o.Error}
	switch o.Status {
	case result.Completed.String():
		return completed(o.Value)
	case result.Failed.String():
		status = result.Failed
	case result.Cancelled.String():
		status, remote.matches = result.Cancelled, []error{context.Canceled}
	case result.TimedOut.String():
		status, remote.matches = result.TimedOut, []error{context.DeadlineExceeded}
	default:
		return ending{status: result.Failed, err: fmt.Errorf("execnats: the outcome has the unknown status %q", o.Status)}
	}
	if o.Late {
		remote.matches = append(remote.matches, result.ErrLate)
	}
	if o.Stack != "" {
		remote.matches = append(remote.matches, &result.PanicError{Value: o.Panic, Stack: []byte(o.Stack)})
	}
	return ending{status: status, value: o.Value, err: remote, task: o.Task}
}

// wordedError has a text of its own, such as that of an error in another process.
type wordedError struct {
	text    string
	matches []error
}

func (e *wordedError) Error() string   { return e.text }
func (e *wordedError) Unwrap() []error { return e.matches }

// storeOutcome stores o, unless the task has an outcome. That rule, with the
// one of [receipt], gives a task one ending when a worker, a second run and
// Cancel race.
func (f *Fleet) storeOutcome(ctx context.Context, id string, o outcome) error {
	data, err := encode(o)
	if err == nil && len(data) > f.maxPayload+headerRoom/2 {
		// The value was checked, so only the texts can be at fault.
		o.Error, o.Panic, o.Stack = clip(o.Error, headerRoom/32), "", ""
		data, err = encode(o)
	}
	if err != nil {
		return err
	}
	_, err = f.publish(ctx, f.layout.ended(id), data, nats.Header{jetstream.ExpectedLastSubjSeqHeader: {"0"}})
	if isTaken(err) {
		return nil
	}
	return err
}

// findOutcome returns a task's stored outcome, or nil.
func (f *Fleet) findOutcome(ctx context.Context, id string) (*ending, error) {
	msg, err := f.last(ctx, f.outcomes, f.layout.ended(id))
	if msg == nil {
		return nil, err
	}
	e := decodeOutcome(msg.Data)
	e.sequence = msg.Sequence
	return &e, nil
}
