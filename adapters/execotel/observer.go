// Package execotel gives tasks OpenTelemetry spans and metrics.
//
// Put [Observer] in executor.Config.Observers. For the depth of the queues and
// the number of busy workers, also call [RegisterGauges].
package execotel

import (
	"context"
	"sync"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/heddle/heddle/executor"
)

const instrumentation = "github.com/heddle/heddle/adapters/execotel"

// Option is a setting of [Observer].
type Option struct {
	meters metric.MeterProvider
}

// WithMeterProvider also counts tasks by status, and records histograms of
// their queue wait and run time. nil means no metrics, which is the default.
func WithMeterProvider(provider metric.MeterProvider) Option { return Option{meters: provider} }

// Observer returns an observer that gives each task and each scope a span. A
// task's span is a child of its submitter's, unless it has executor.NewTrace.
// Executors may share one observer. A nil provider means the global one.
func Observer(provider trace.TracerProvider, opts ...Option) executor.Observer {
	if provider == nil {
		provider = otel.GetTracerProvider()
	}
	o := &observer{tracer: provider.Tracer(instrumentation)}
	for _, opt := range opts {
		o.metrics = newMetrics(opt.meters)
	}
	return o
}

type observer struct {
	tracer  trace.Tracer
	metrics *metrics  // nil: none
	buffers sync.Pool // of *attributeBuffer
}

var (
	_ executor.ScopeObserver = (*observer)(nil)
	_ executor.RetryObserver = (*observer)(nil)
)

func (o *observer) TaskStarted(ctx context.Context, info executor.Info) context.Context {
	ctx, span := o.startTask(ctx, &info)
	if !span.IsRecording() {
		return ctx
	}
	return &taskSpan{Context: ctx, owner: o, span: span, id: info.TaskID, submitted: info.SubmittedAt}
}

func (o *observer) TaskEnded(ctx context.Context, info executor.Info) {
	if o.metrics != nil {
		o.metrics.record(ctx, &info)
	}
	if info.StartedAt.IsZero() {
		o.traceUnrun(ctx, &info)
	} else if span := o.spanOf(ctx, &info); span != nil {
		o.endTask(span, &info)
	}
}
