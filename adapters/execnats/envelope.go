package execnats

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.opentelemetry.io/otel/baggage"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/retry"
)

// version is that of the envelope, which docs/envelope.md describes.
const version = 1

// envelope is a stored task. Its kind is in the subject.
type envelope struct {
	Version  int               `json:"v"`
	ID       string            `json:"id"`
	Awaited  bool              `json:"awaited,omitzero"`
	Name     string            `json:"name,omitzero"`
	Priority executor.Priority `json:"priority,omitzero"`
	Flags    uint32            `json:"flags,omitzero"`
	// Timeout is nil for the worker's default, and 0 for none.
	Timeout  *time.Duration `json:"timeout_ns,omitzero"`
	Deadline time.Time      `json:"deadline,omitzero"`
	// CallerDeadline is that of the submitter's context.
	CallerDeadline time.Time              `json:"caller_deadline,omitzero"`
	NotBefore      time.Time              `json:"not_before,omitzero"`
	Retry          *retry.Policy          `json:"retry,omitzero"`
	Trace          propagation.MapCarrier `json:"trace,omitempty"`
	NewTrace       bool                   `json:"new_trace,omitzero"`
	Arg            jsontext.Value         `json:"arg"`
}

func newEnvelope(ctx context.Context, id string, arg []byte, o options) envelope {
	e := envelope{
		Version: version, ID: id, Awaited: !o.posted, Arg: arg,
		Name: strings.ToValidUTF8(o.Name, "\uFFFD"), Priority: o.Priority, Flags: o.Flags, Deadline: o.Deadline.UTC(),
		Retry: o.retry, NewTrace: o.NewTrace,
	}
	if o.HasTimeout {
		e.Timeout = new(o.Timeout)
	}
	if inherited, ok := ctx.Deadline(); ok && !o.posted && !o.Detached {
		e.CallerDeadline = inherited.UTC()
	}
	if o.delay > 0 {
		e.NotBefore = time.Now().Add(o.delay).UTC()
	}
	if trace.SpanContextFromContext(ctx).IsValid() || baggage.FromContext(ctx).Len() > 0 {
		e.Trace = propagation.MapCarrier{}
		propagation.TraceContext{}.Inject(ctx, e.Trace)
		propagation.Baggage{}.Inject(ctx, e.Trace)
	}
	return e
}

// decodeEnvelope accepts only an envelope that a worker can act on.
func decodeEnvelope(data []byte) (e envelope, err error) {
	err = decode(data, &e)
	switch {
	case e.Version != version && (err == nil || e.Version != 0):
		err = fmt.Errorf("its version is %d, and this worker reads %d", e.Version, version)
	case err != nil:
	case !validID(e.ID):
		err = errors.New("its id is malformed")
	case len(e.Arg) == 0:
		err = errors.New("it has no arg")
	default:
		_, err = executor.ResolveOptions(e.appendOptions(nil)...)
		if err == nil && e.Retry != nil {
			err = e.Retry.Validate()
		}
	}
	if err != nil {
		return e, fmt.Errorf("execnats: the envelope cannot be decoded: %w", err)
	}
	return e, nil
}

func (e *envelope) deadline() time.Time { return task.Earlier(e.Deadline, e.CallerDeadline) }

func hasPassed(deadline time.Time) bool { return !deadline.IsZero() && !time.Now().Before(deadline) }

// appendOptions adds the options that the worker's executor applies.
func (e *envelope) appendOptions(opts []executor.Option) []executor.Option {
	if e.Name != "" {
		opts = append(opts, executor.WithName(e.Name))
	}
	if e.Priority != executor.Normal {
		opts = append(opts, executor.WithPriority(e.Priority))
	}
	if e.Flags != 0 {
		opts = append(opts, executor.WithFlags(e.Flags))
	}
	if e.Timeout != nil {
		opts = append(opts, executor.WithTimeout(*e.Timeout))
	}
	if deadline := e.deadline(); !deadline.IsZero() {
		opts = append(opts, executor.WithDeadline(deadline))
	}
	if e.NewTrace {
		opts = append(opts, executor.NewTrace())
	}
	return opts
}

// continueTrace gives ctx the producer's span and baggage.
func (e *envelope) continueTrace(ctx context.Context) context.Context {
	if len(e.Trace) == 0 {
		return ctx
	}
	return propagation.Baggage{}.Extract(propagation.TraceContext{}.Extract(ctx, e.Trace), e.Trace)
}
