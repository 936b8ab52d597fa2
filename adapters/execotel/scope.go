package execotel

import (
	"cmp"
	"context"

	"go.opentelemetry.io/otel/trace"

	"github.com/heddle/heddle/executor"
)

// scopeSpan is in a scope's context, whether the span is recorded or not.
type scopeSpan struct {
	span   trace.Span
	parent trace.SpanContext
}

type scopeKey struct{ owner *observer }

func (o *observer) ScopeStarted(ctx context.Context, info executor.Info) context.Context {
	s := &scopeSpan{parent: trace.SpanContextFromContext(ctx)}
	ctx, s.span = o.tracer.Start(ctx, validText(cmp.Or(info.Name, "scope")))
	return context.WithValue(ctx, scopeKey{o}, s)
}

func (o *observer) ScopeEnded(ctx context.Context, info executor.Info) {
	if s, ok := ctx.Value(scopeKey{o}).(*scopeSpan); ok && s.span.IsRecording() {
		s.span.SetAttributes(executorKey.String(validText(info.Executor)), statusKey.String(info.Status.String()))
		end(s.span, &info)
	}
}

// underScope makes the scope's span the parent of one of its tasks, unless the
// submitter has a span of its own: another task of the scope, for instance.
func (o *observer) underScope(ctx, scope context.Context) context.Context {
	s, ok := scope.Value(scopeKey{o}).(*scopeSpan)
	if !ok {
		return ctx
	}
	if submitter := trace.SpanContextFromContext(ctx); submitter.IsValid() && !submitter.Equal(s.parent) {
		return ctx
	}
	return trace.ContextWithSpan(ctx, s.span)
}
