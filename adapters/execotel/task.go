package execotel

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/heddle/heddle/executor"
)

// taskSpan is a context that leads the observer back to a span that it records.
// The context's current span will not do: a later observer may have put its own
// on top.
type taskSpan struct {
	context.Context
	owner *observer
	span  trace.Span
	// A task whose span is not recorded finds an ancestor's taskSpan. That may
	// be of another executor, so the ID alone does not tell them apart.
	id        uint64
	submitted time.Time
}

type taskKey struct{ owner *observer }

func (s *taskSpan) Value(key any) any {
	if key, ok := key.(taskKey); ok && key.owner == s.owner {
		return s
	}
	return s.Context.Value(key)
}

// spanOf returns the span of the task, or nil if that is not recorded.
func (o *observer) spanOf(ctx context.Context, info *executor.Info) trace.Span {
	s, ok := ctx.Value(taskKey{o}).(*taskSpan)
	if !ok || s.id != info.TaskID || !s.submitted.Equal(info.SubmittedAt) {
		return nil
	}
	return s.span
}

func (o *observer) startTask(ctx context.Context, info *executor.Info, opts ...trace.SpanStartOption) (context.Context, trace.Span) {
	if info.Scope != nil {
		ctx = o.underScope(ctx, info.Scope)
	}
	if info.NewTrace {
		// A sampler sees only the links that a span starts with.
		opts = append(opts, trace.WithNewRoot())
		if link := trace.LinkFromContext(ctx); link.SpanContext.IsValid() {
			opts = append(opts, trace.WithLinks(link))
		}
	}
	name := validText(info.Name)
	if name == "" {
		name = info.Label()
	}
	return o.tracer.Start(ctx, name, opts...)
}

// traceUnrun gives a task that never ran a span as long as its wait.
func (o *observer) traceUnrun(ctx context.Context, info *executor.Info) {
	if _, span := o.startTask(ctx, info, began(info.SubmittedAt)); span.IsRecording() {
		o.endTask(span, info)
	}
}

// began dates a span back to t. The executor's times count from its creation,
// and would miss a step of the wall clock that other spans have followed.
func began(t time.Time) trace.SpanStartOption {
	now := time.Now()
	return trace.WithTimestamp(now.Add(t.Sub(now)))
}

// queueWait is the time until the task started or, if it never did, ended.
func queueWait(info *executor.Info) time.Duration {
	if info.StartedAt.IsZero() {
		return info.FinishedAt.Sub(info.SubmittedAt)
	}
	return info.StartedAt.Sub(info.SubmittedAt)
}

// AttemptStarted has nothing to do: the span of an attempt is made when it fails.
func (*observer) AttemptStarted(context.Context, executor.Info) {}

// AttemptFailed adds a span and not an event, so that it is exported while the
// task still retries, and the waits between attempts show as gaps.
func (o *observer) AttemptFailed(ctx context.Context, info executor.Info) {
	parent := o.spanOf(ctx, &info)
	if parent == nil {
		return
	}
	_, span := o.tracer.Start(trace.ContextWithSpan(ctx, parent), "failed attempt", began(info.StartedAt), trace.WithAttributes(
		attemptKey.Int(info.Attempt),
		workerKey.Int(info.WorkerID),
		statusKey.String(info.Status.String()),
	))
	end(span, &info)
}
