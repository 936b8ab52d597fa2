// Package otlpfx exports an fx application's traces and metrics by OTLP over
// HTTP, as the standard OTEL_* environment variables say. It is apart from
// execfx so that only those who use it link the exporters.
//
// Nothing connects during the start. A collector that is absent or does not
// answer delays the stop by a few seconds at most, and does not fail it.
// Export errors go to OpenTelemetry's error handler.
package otlpfx

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetrichttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/metric"
	metricnoop "go.opentelemetry.io/otel/metric/noop"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	tracenoop "go.opentelemetry.io/otel/trace/noop"
	"go.uber.org/fx"
)

// Module provides a trace.TracerProvider, which execfx.Module then uses. It
// does not set the global provider.
var Module = fx.Module("heddle.otlp", fx.Provide(newTracerProvider))

// Metrics provides a metric.MeterProvider likewise. It is not part of [Module],
// because a trace store such as Jaeger takes no metrics.
var Metrics = fx.Module("heddle.otlp.metrics", fx.Provide(newMeterProvider))

// spanQueueSize replaces the SDK's 2,048, which one parallel burst overflows.
const spanQueueSize = 32768

func newTracerProvider(lc fx.Lifecycle) (trace.TracerProvider, error) {
	if on, err := traces.enabled(); !on {
		return tracenoop.NewTracerProvider(), err
	}
	var options []otlptracehttp.Option
	if traces.usesDefaultEndpoint() {
		options = append(options, otlptracehttp.WithInsecure())
	}
	exporter, err := otlptracehttp.New(context.Background(), options...)
	if err != nil {
		return nil, fmt.Errorf("otlpfx: %w", err)
	}
	var batching []sdktrace.BatchSpanProcessorOption
	if os.Getenv("OTEL_BSP_MAX_QUEUE_SIZE") == "" {
		batching = append(batching, sdktrace.WithMaxQueueSize(spanQueueSize))
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter, batching...))
	// A provider that gives up leaves its export running. The exporter's own
	// Shutdown ends that.
	lc.Append(stopHook(func(ctx context.Context) error { return errors.Join(provider.Shutdown(ctx), exporter.Shutdown(ctx)) }))
	return provider, nil
}

func newMeterProvider(lc fx.Lifecycle) (metric.MeterProvider, error) {
	if on, err := metrics.enabled(); !on {
		return metricnoop.NewMeterProvider(), err
	}
	var options []otlpmetrichttp.Option
	if metrics.usesDefaultEndpoint() {
		options = append(options, otlpmetrichttp.WithInsecure())
	}
	exporter, err := otlpmetrichttp.New(context.Background(), options...)
	if err != nil {
		return nil, fmt.Errorf("otlpfx: %w", err)
	}
	provider := sdkmetric.NewMeterProvider(sdkmetric.WithReader(sdkmetric.NewPeriodicReader(exporter)))
	lc.Append(stopHook(provider.Shutdown))
	return provider, nil
}

const stopTimeout = 2 * time.Second

// stopHook leaves at least half of the time that remains to later hooks.
func stopHook(shutdown func(context.Context) error) fx.Hook {
	return fx.StopHook(func(ctx context.Context) {
		timeout := stopTimeout
		if deadline, ok := ctx.Deadline(); ok {
			timeout = min(timeout, time.Until(deadline)/2)
		}
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		if err := shutdown(ctx); err != nil {
			otel.Handle(fmt.Errorf("otlpfx: the last export: %w", err))
		}
	})
}
