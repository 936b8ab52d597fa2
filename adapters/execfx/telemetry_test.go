package execfx_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/metric"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"
	"go.uber.org/fx"

	"github.com/heddle/heddle/adapters/execfx"
	"github.com/heddle/heddle/executor"
)

// batchedTracers exports only when it is flushed.
func batchedTracers() (*tracetest.InMemoryExporter, *sdktrace.TracerProvider) {
	spans := tracetest.NewInMemoryExporter()
	return spans, sdktrace.NewTracerProvider(sdktrace.WithBatcher(spans, sdktrace.WithBatchTimeout(time.Hour)))
}

func supplyAs[I any](value I) fx.Option { return fx.Provide(func() I { return value }) }

func TestTheApplicationsTracersAndLoggerAreUsed(t *testing.T) {
	for name, supply := range map[string]func(*sdktrace.TracerProvider) fx.Option{
		"SDK type":  supplyAs[*sdktrace.TracerProvider],
		"interface": func(p *sdktrace.TracerProvider) fx.Option { return supplyAs[trace.TracerProvider](p) },
		"both": func(p *sdktrace.TracerProvider) fx.Option {
			return fx.Options(supplyAs(p), supplyAs[trace.TracerProvider](p))
		},
	} {
		t.Run(name, func(t *testing.T) {
			spans, tracers := batchedTracers()
			defer func() { assert.NoError(t, tracers.Shutdown(t.Context())) }()
			a := start(t, supply(tracers))
			a.post("", func(context.Context) error { return errors.New("no luck") })
			require.NoError(t, a.stop())

			require.Len(t, spans.GetSpans(), 1)
			failures := a.logs.FilterMessage("task failed").All()
			require.Len(t, failures, 1)
			assert.Equal(t, spans.GetSpans()[0].SpanContext.TraceID().String(), failures[0].ContextMap()["trace_id"])
			for _, message := range []string{"executor started", "executor stopped"} {
				assert.Equal(t, 1, a.logs.FilterMessage(message).Len(), message)
			}
		})
	}
}

func TestTheApplicationsMetersAreUsed(t *testing.T) {
	for name, supply := range map[string]func(*sdkmetric.MeterProvider) fx.Option{
		"SDK type":  supplyAs[*sdkmetric.MeterProvider],
		"interface": func(p *sdkmetric.MeterProvider) fx.Option { return supplyAs[metric.MeterProvider](p) },
	} {
		t.Run(name, func(t *testing.T) {
			reader := sdkmetric.NewManualReader()
			collect := func() (names []string) {
				var data metricdata.ResourceMetrics
				require.NoError(t, reader.Collect(t.Context(), &data))
				for _, scope := range data.ScopeMetrics {
					for _, m := range scope.Metrics {
						names = append(names, m.Name)
					}
				}
				return names
			}
			a := start(t, supply(sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader))))
			a.post("", nothing)
			require.NoError(t, a.named("").WaitIdle(t.Context()))
			assert.Subset(t, collect(), []string{"heddle.tasks", "heddle.queue.depth"})
			require.NoError(t, a.stop())
			assert.NotContains(t, collect(), "heddle.queue.depth")
		})
	}
}

func TestAnOnErrorInTheCodeIsKept(t *testing.T) {
	j := new(journal)
	a := start(t, execfx.Executor(executor.Config{OnError: func(context.Context, error) { j.add("reported") }}))
	a.post("", func(context.Context) error { return errors.New("no luck") })
	require.NoError(t, a.stop())
	assert.Equal(t, []string{"reported"}, j.all())
}

type hangingFlush struct{ trace.TracerProvider }

func (hangingFlush) ForceFlush(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestAFlushThatHangsIsLoggedAndCutShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := start(t, supplyAs[trace.TracerProvider](hangingFlush{sdktrace.NewTracerProvider()}))
		began := time.Now()
		require.NoError(t, a.stop())
		assert.Equal(t, 2*time.Second, time.Since(began))
		assert.Equal(t, 1, a.logs.FilterMessageSnippet("not flushed").Len())
	})
}
