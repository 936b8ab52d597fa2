package execotel

import (
	"context"
	"errors"
	"sync"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

// metrics are the instruments that each ending feeds. Their only attributes are
// the executor and the status: users' names and keys have no bound.
type metrics struct {
	ended              metric.Int64Counter
	queueWait, runTime metric.Float64Histogram
	labels             sync.Map // executor name to *labels
}

// labels are the attributes of one executor, in the form the instruments take.
type labels struct {
	executor []metric.RecordOption
	byStatus [result.Rejected + 1][]metric.AddOption
}

func newMetrics(provider metric.MeterProvider) *metrics {
	if provider == nil {
		return nil
	}
	meter := provider.Meter(instrumentation)
	// The SDK's default buckets are meant for milliseconds, and begin at 5.
	buckets := metric.WithExplicitBucketBoundaries(
		1e-6, 1e-5, 1e-4, 2.5e-4, 5e-4, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)
	ended, endedErr := meter.Int64Counter("heddle.tasks", metric.WithUnit("{task}"),
		metric.WithDescription("Tasks that reached a final status."))
	wait, waitErr := meter.Float64Histogram("heddle.task.queue_wait", metric.WithUnit("s"), buckets,
		metric.WithDescription("Time from submission to start, of the tasks that ran."))
	run, runErr := meter.Float64Histogram("heddle.task.run_time", metric.WithUnit("s"), buckets,
		metric.WithDescription("Time from start to end, of the tasks that ran."))
	// An instrument is usable even when it comes with an error.
	if err := errors.Join(endedErr, waitErr, runErr); err != nil {
		otel.Handle(err)
	}
	return &metrics{ended: ended, queueWait: wait, runTime: run}
}

func (m *metrics) record(ctx context.Context, info *executor.Info) {
	labels := m.labelsOf(info.Executor)
	m.ended.Add(ctx, 1, labels.byStatus[info.Status]...)
	if !info.StartedAt.IsZero() {
		m.queueWait.Record(ctx, queueWait(info).Seconds(), labels.executor...)
		m.runTime.Record(ctx, info.FinishedAt.Sub(info.StartedAt).Seconds(), labels.executor...)
	}
}

func (m *metrics) labelsOf(name string) *labels {
	known, _ := m.labels.Load(name)
	if l, ok := known.(*labels); ok {
		return l
	}
	l := &labels{executor: []metric.RecordOption{ofExecutor(name)}}
	for status := result.Completed; status <= result.Rejected; status++ {
		l.byStatus[status] = []metric.AddOption{ofExecutor(name, statusKey.String(status.String()))}
		// A series that begins at 1 hides its first failure from a rate.
		m.ended.Add(context.Background(), 0, l.byStatus[status]...)
	}
	m.labels.Store(name, l)
	return l
}

func ofExecutor(name string, more ...attribute.KeyValue) metric.MeasurementOption {
	return metric.WithAttributeSet(attribute.NewSet(append(more, executorKey.String(validText(name)))...))
}
