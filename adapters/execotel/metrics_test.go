package execotel_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	exporter "go.opentelemetry.io/otel/exporters/prometheus"
	"go.opentelemetry.io/otel/metric"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/heddle/heddle/adapters/execotel"
	"github.com/heddle/heddle/executor"
)

// metered is an executor whose metrics go to the Prometheus exporter.
type metered struct {
	*executor.Executor
	gauges metric.Registration
	page   http.Handler
}

func newMetered(t *testing.T, config executor.Config) *metered {
	registry := prometheus.NewRegistry()
	reader, err := exporter.New(exporter.WithRegisterer(registry), exporter.WithoutScopeInfo(), exporter.WithoutTargetInfo())
	require.NoError(t, err)
	meters := sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader))
	config.Observers = []executor.Observer{execotel.Observer(noop.NewTracerProvider(), execotel.WithMeterProvider(meters))}
	m := &metered{Executor: newExecutor(t, config), page: promhttp.HandlerFor(registry, promhttp.HandlerOpts{})}
	m.gauges, err = execotel.RegisterGauges(meters, m.Executor)
	require.NoError(t, err)
	return m
}

func (m *metered) scrape() []string {
	response := httptest.NewRecorder()
	m.page.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return strings.Split(response.Body.String(), "\n")
}

func TestMetricsScrapedThroughPrometheus(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := t.Context()
		m := newMetered(t, executor.Config{Name: "io", Workers: 1, QueueCapacity: 2, WhenFull: executor.Reject})
		require.NoError(t, m.Post(ctx, take(2*time.Second)))
		synctest.Wait()
		require.NoError(t, m.Post(ctx, fail(errBroken)))
		require.NoError(t, m.Post(ctx, awaitEnd, executor.WithTimeout(time.Second)))
		require.Error(t, m.Post(ctx, succeed))
		assert.Subset(t, m.scrape(), []string{
			`heddle_queue_depth{heddle_executor="io"} 2`,
			`heddle_workers_busy{heddle_executor="io"} 1`,
			`heddle_workers_limit{heddle_executor="io"} 1`,
		})

		require.NoError(t, m.WaitIdle(ctx))
		synctest.Wait()
		assert.Subset(t, m.scrape(), []string{
			`heddle_queue_depth{heddle_executor="io"} 0`,
			`heddle_workers_busy{heddle_executor="io"} 0`,
			`heddle_tasks_total{heddle_executor="io",heddle_status="completed"} 1`,
			`heddle_tasks_total{heddle_executor="io",heddle_status="failed"} 1`,
			`heddle_tasks_total{heddle_executor="io",heddle_status="timed_out"} 1`,
			`heddle_tasks_total{heddle_executor="io",heddle_status="rejected"} 1`,
			`heddle_tasks_total{heddle_executor="io",heddle_status="cancelled"} 0`,
			`heddle_task_queue_wait_seconds_count{heddle_executor="io"} 3`,
			`heddle_task_queue_wait_seconds_sum{heddle_executor="io"} 4`,
			`heddle_task_run_time_seconds_sum{heddle_executor="io"} 3`,
			`heddle_task_run_time_seconds_bucket{heddle_executor="io",le="1"} 2`,
		})

		require.NoError(t, m.gauges.Unregister())
		assert.NotContains(t, m.scrape(), `heddle_queue_depth{heddle_executor="io"} 0`)
	})
}

func TestNamesKeysAndErrorsAddNoSeries(t *testing.T) {
	m := newMetered(t, executor.Config{})
	linesAfter := func(tasks int) int {
		for i := range tasks {
			text := strconv.Itoa(i)
			require.NoError(t, m.Post(t.Context(), func(context.Context) error { panic(text) }, executor.WithName(text), executor.WithKey(text)))
		}
		require.NoError(t, m.WaitIdle(t.Context()))
		return len(m.scrape())
	}
	first := linesAfter(1)
	assert.Equal(t, first, linesAfter(500))
}

func TestRegisterGaugesRefusesNil(t *testing.T) {
	_, err := execotel.RegisterGauges(nil, newExecutor(t, executor.Config{}))
	require.ErrorContains(t, err, "nil")
	_, err = execotel.RegisterGauges(sdkmetric.NewMeterProvider(), nil)
	require.ErrorContains(t, err, "nil")
}
