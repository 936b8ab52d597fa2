package main

import (
	"context"
	"io"
	"time"

	"go.opentelemetry.io/otel/metric"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.opentelemetry.io/otel/trace"
	"go.uber.org/fx"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/heddle/heddle/adapters/execfx"
	"github.com/heddle/heddle/executor"
)

const (
	sampledFraction = 0.01
	taskCounter     = "heddle.tasks"
)

func wiredRow() row {
	return featureRow("fx with zap, metrics and 1% tracing", beside(fxPool, telemetryByHand)...)
}

func fxPool(t *trial, workers int, body func(int)) func(int) {
	logger := zap.New(zapcore.NewCore(zapcore.NewJSONEncoder(zap.NewProductionEncoderConfig()), zapcore.AddSync(io.Discard), zap.InfoLevel))
	tracing, metering := newTracing(t, sampledFraction), newMetering(t)
	var ex *executor.Executor
	app := fx.New(
		fx.NopLogger,
		execfx.Module,
		execfx.Executor(executor.Config{Workers: workers}),
		fx.Supply(logger),
		fx.Provide(func() (trace.TracerProvider, metric.MeterProvider) { return tracing, metering }),
		fx.Populate(&ex),
	)
	if err := app.Start(t.ctx); err != nil {
		t.fail(err)
		return body
	}
	t.cleanup(func() { t.check(app.Stop(t.ctx)) })
	return poster(t, ex, body)
}

func telemetryByHand(t *trial, body func(int)) func(int) {
	meter, traced := newMetering(t).Meter("bench"), spansByHand(sampledFraction)(t, body)
	ended := must(meter.Int64Counter(taskCounter))
	queueWait, runTime := must(meter.Float64Histogram("queue_wait")), must(meter.Float64Histogram("run_time"))
	opened := time.Now() // stands in for the time of each submission
	return func(i int) {
		start := time.Now()
		traced(i)
		ended.Add(t.ctx, 1)
		queueWait.Record(t.ctx, start.Sub(opened).Seconds())
		runTime.Record(t.ctx, time.Since(start).Seconds())
	}
}

// newMetering returns a provider that has to have counted every task when the
// trial is over.
func newMetering(t *trial) metric.MeterProvider {
	reader := sdkmetric.NewManualReader()
	t.cleanup(func() {
		var collected metricdata.ResourceMetrics
		t.check(reader.Collect(context.Background(), &collected))
		t.expect("the metric "+taskCounter, countedTasks(collected), t.ops)
	})
	return sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader))
}

func countedTasks(collected metricdata.ResourceMetrics) (n int) {
	for _, scope := range collected.ScopeMetrics {
		for _, m := range scope.Metrics {
			if sum, ok := m.Data.(metricdata.Sum[int64]); ok && m.Name == taskCounter {
				for _, point := range sum.DataPoints {
					n += int(point.Value)
				}
			}
		}
	}
	return n
}
