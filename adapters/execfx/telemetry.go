package execfx

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"go.opentelemetry.io/otel/metric"
	metricnoop "go.opentelemetry.io/otel/metric/noop"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	tracenoop "go.opentelemetry.io/otel/trace/noop"
	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/heddle/heddle/adapters/execotel"
	"github.com/heddle/heddle/adapters/execzap"
	"github.com/heddle/heddle/executor"
)

// telemetryParams asks for each provider twice, since fx leaves an optional
// interface nil when the application provides the SDK's type.
type telemetryParams struct {
	fx.In
	Logger     *zap.Logger              `optional:"true"`
	Tracers    trace.TracerProvider     `optional:"true"`
	SDKTracers *sdktrace.TracerProvider `optional:"true"`
	Meters     metric.MeterProvider     `optional:"true"`
	SDKMeters  *sdkmetric.MeterProvider `optional:"true"`
}

// telemetry is what the application has for logs, traces and metrics.
type telemetry struct {
	logger    *zap.Logger          // may be nil
	meters    metric.MeterProvider // may be nil
	observers []executor.Observer
	onError   func(context.Context, error)
	flushers  []flusher
	gauges    []metric.Registration

	// info and warn take a message, and then keys and values in turn.
	info, warn func(string, ...any)
}

type flusher interface{ ForceFlush(context.Context) error }

func newTelemetry(p telemetryParams) *telemetry {
	t := &telemetry{logger: p.Logger, info: slog.Info, warn: slog.Warn}
	if p.Logger != nil {
		t.info, t.warn = p.Logger.Sugar().Infow, p.Logger.Sugar().Warnw
		t.onError = execzap.OnError(p.Logger)
		t.observers = append(t.observers, execzap.Observer(p.Logger))
	}
	tracers, meters := p.providers()
	for _, provider := range []any{tracers, meters} {
		if f, ok := provider.(flusher); ok {
			t.flushers = append(t.flushers, f)
		}
	}
	// An observer costs every task, even with providers that do nothing.
	_, untraced := tracers.(tracenoop.TracerProvider)
	if _, unmetered := meters.(metricnoop.MeterProvider); !unmetered {
		t.meters = meters
	}
	if !untraced || t.meters != nil {
		t.observers = slices.Insert(t.observers, 0, execotel.Observer(tracers, execotel.WithMeterProvider(t.meters)))
	}
	return t
}

// providers prefers the interface, which may wrap the SDK's provider.
func (p telemetryParams) providers() (tracers trace.TracerProvider, meters metric.MeterProvider) {
	tracers, meters = tracenoop.NewTracerProvider(), metricnoop.NewMeterProvider()
	if p.Tracers != nil {
		tracers = p.Tracers
	} else if p.SDKTracers != nil {
		tracers = p.SDKTracers
	}
	if p.Meters != nil {
		meters = p.Meters
	} else if p.SDKMeters != nil {
		meters = p.SDKMeters
	}
	return tracers, meters
}

func (t *telemetry) newExecutor(config executor.Config) (*executor.Executor, error) {
	// These go first, so that the other observers see the task's span.
	config.Observers = slices.Concat(t.observers, config.Observers)
	if config.OnError == nil {
		config.OnError = t.onError
	}
	ex, err := executor.New(config)
	if err != nil || t.meters == nil {
		return ex, err
	}
	gauges, err := execotel.RegisterGauges(t.meters, ex)
	if err != nil {
		return nil, err
	}
	t.gauges = append(t.gauges, gauges)
	return ex, nil
}

// flushTimeout keeps a collector that does not answer from holding up a stop.
const flushTimeout = 2 * time.Second

// flush does not leave it to the providers' own hooks: they may have none, and
// a slow hook before them would have fx skip them. Lost telemetry is no reason
// for a stop to fail.
func (t *telemetry) flush(ctx context.Context) {
	ctx, cancel := leaving(ctx, 2, time.Hour)
	defer cancel()
	ctx, cancel = context.WithTimeout(ctx, flushTimeout)
	defer cancel()
	err := together(t.flushers, func(f flusher) error { return f.ForceFlush(ctx) })
	for _, gauges := range t.gauges {
		err = errors.Join(err, gauges.Unregister())
	}
	if err != nil {
		t.warn("traces or metrics were not flushed", "error", err)
	}
}
