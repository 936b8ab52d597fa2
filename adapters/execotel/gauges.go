package execotel

import (
	"context"
	"errors"
	"fmt"

	"go.opentelemetry.io/otel/metric"

	"github.com/heddle/heddle/executor"
)

// RegisterGauges reports the queue depth, the busy workers and the size of ex
// whenever provider collects. That costs the tasks nothing. The registration
// keeps ex alive until its Unregister is called.
func RegisterGauges(provider metric.MeterProvider, ex *executor.Executor) (metric.Registration, error) {
	if provider == nil || ex == nil {
		return nil, errors.New("execotel: RegisterGauges needs a meter provider and an executor, and one of them is nil")
	}
	meter := provider.Meter(instrumentation)
	var errs []error
	gauge := func(name, unit, description string) metric.Int64ObservableGauge {
		g, err := meter.Int64ObservableGauge(name, metric.WithUnit(unit), metric.WithDescription(description))
		errs = append(errs, err)
		return g
	}
	depth := gauge("heddle.queue.depth", "{task}", "Tasks that are accepted and not running.")
	busy := gauge("heddle.workers.busy", "{worker}", "Workers that run a task.")
	limit := gauge("heddle.workers.limit", "{worker}", "How many tasks may run at once.")
	if err := errors.Join(errs...); err != nil {
		return nil, fmt.Errorf("execotel: making the gauges: %w", err)
	}
	label := ofExecutor(ex.Name())
	return meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		stats := ex.Stats()
		o.ObserveInt64(depth, int64(stats.Pending), label)
		o.ObserveInt64(busy, int64(stats.BusyWorkers), label)
		o.ObserveInt64(limit, int64(stats.Workers), label)
		return nil
	}, depth, busy, limit)
}
