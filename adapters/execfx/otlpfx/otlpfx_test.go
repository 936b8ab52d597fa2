package otlpfx_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/fx"
	"go.uber.org/goleak"

	"github.com/heddle/heddle/adapters/execfx"
	"github.com/heddle/heddle/adapters/execfx/otlpfx"
	"github.com/heddle/heddle/executor"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newApp(ex **executor.Executor) *fx.App {
	return fx.New(fx.NopLogger, execfx.Module, otlpfx.Module, otlpfx.Metrics, fx.Populate(ex))
}

func collector(t *testing.T, handle http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	for _, signal := range []string{"", "TRACES_", "METRICS_"} {
		t.Setenv("OTEL_EXPORTER_OTLP_"+signal+"ENDPOINT", "")
	}
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", server.URL)
	return server
}

// run starts an application, posts tasks and stops it with no deadline, so that
// only the module's own limits can end a wait.
func run(t *testing.T, tasks int) *executor.Executor {
	var ex *executor.Executor
	app := newApp(&ex)
	require.NoError(t, app.Start(t.Context()))
	for range tasks {
		require.NoError(t, ex.Post(t.Context(), func(context.Context) error { return nil }, executor.WithName("thumbnail")))
	}
	require.NoError(t, app.Stop(t.Context()))
	return ex
}

func TestTheStopExportsWhatIsLeft(t *testing.T) {
	var mu sync.Mutex
	received := make(map[string]string)
	collector(t, func(_ http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		mu.Lock()
		defer mu.Unlock()
		received[r.URL.Path] += string(body)
	})
	t.Setenv("OTEL_SERVICE_NAME", "gallery")
	run(t, 3)
	mu.Lock()
	defer mu.Unlock()
	assert.Equal(t, 3, strings.Count(received["/v1/traces"], "thumbnail"))
	assert.Contains(t, received["/v1/traces"], "gallery")
	assert.Contains(t, received["/v1/metrics"], "heddle.tasks")
}

func TestNoCollectorFailsNothing(t *testing.T) {
	collector(t, nil).Close()
	assert.EqualValues(t, 3, run(t, 3).Stats().Completed)
}

func TestASilentCollectorIsHungUpOn(t *testing.T) {
	t.Setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "3600000")
	t.Setenv("OTEL_BSP_EXPORT_TIMEOUT", "3600000")
	t.Setenv("OTEL_METRICS_EXPORTER", "none")
	server := collector(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	assert.EqualValues(t, 600, run(t, 600).Stats().Completed) // more than one batch
	server.Close()                                            // waits for the handlers
}

func TestSwitchedOffItCostsNothing(t *testing.T) {
	for _, variables := range []map[string]string{{"OTEL_SDK_DISABLED": "TRUE"}, {"OTEL_TRACES_EXPORTER": "none", "OTEL_METRICS_EXPORTER": "none"}} {
		t.Run("", func(t *testing.T) {
			collector(t, func(_ http.ResponseWriter, r *http.Request) { t.Error("exported to", r.URL) })
			for name, value := range variables {
				t.Setenv(name, value)
			}
			assert.False(t, run(t, 1).Observed())
		})
	}
}

func TestSettingsThatWouldExportNothingStopTheStart(t *testing.T) {
	for name, value := range map[string]string{
		"OTEL_TRACES_EXPORTER":                "zipkin",
		"OTEL_EXPORTER_OTLP_PROTOCOL":         "grpc",
		"OTEL_EXPORTER_OTLP_METRICS_ENDPOINT": "127.0.0.1:4318",
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT":  "http://127.0.0.1:port",
		"OTEL_EXPORTER_OTLP_METRICS_PROTOCOL": "http/json",
	} {
		t.Run(name, func(t *testing.T) {
			collector(t, nil)
			if t.Setenv(name, value); strings.Contains(name, "METRICS") {
				t.Setenv("OTEL_TRACES_EXPORTER", "none")
			}
			assert.ErrorContains(t, newApp(new(*executor.Executor)).Err(), "otlpfx: "+name)
		})
	}
}
