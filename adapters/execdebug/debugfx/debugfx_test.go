package debugfx_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/fx"
	"go.uber.org/fx/fxtest"
	"go.uber.org/goleak"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/heddle/heddle/adapters/execdebug"
	"github.com/heddle/heddle/adapters/execdebug/debugfx"
	"github.com/heddle/heddle/adapters/execfx"
	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/periodic"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func ExampleModule() {
	app := fx.New(
		execfx.Module,
		debugfx.Module(execdebug.ProfileLabels()),
		fx.Provide(http.NewServeMux),
		fx.Invoke(func(mux *http.ServeMux, monitor *execdebug.Monitor) {
			mux.Handle("/debug/heddle", monitor)
		}),
	)
	fmt.Println(app.Err())
	// Output: <nil>
}

func TestCoversEveryExecutorAndJobAndLogsThroughZap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		core, logs := observer.New(zap.WarnLevel)
		var monitor *execdebug.Monitor
		slow := func(context.Context) error {
			time.Sleep(3 * time.Second)
			return nil
		}
		app := fxtest.New(t,
			debugfx.Module(execdebug.WithStallThreshold(2*time.Second)),
			execfx.Module,
			execfx.Executor(executor.Config{Name: "io"}),
			execfx.Periodic(func() execfx.Job {
				return execfx.Job{Name: "sync", Executor: "io", Schedule: periodic.Every(time.Minute), Run: slow}
			}),
			fx.Supply(zap.New(core)),
			fx.Populate(&monitor),
			fx.NopLogger,
		)
		defer app.RequireStart().RequireStop()
		time.Sleep(90 * time.Second)

		response := httptest.NewRecorder()
		monitor.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/?format=json", nil))
		var page struct {
			Executors []struct {
				Name string
				Jobs []struct {
					Name string
					Runs int
				}
			}
		}
		require.NoError(t, json.Unmarshal(response.Body.Bytes(), &page))
		assert.Equal(t, "[{default []} {io [{sync 1}]}]", fmt.Sprint(page.Executors))
		require.Equal(t, 1, logs.Len())
		assert.Equal(t, "sync", logs.All()[0].ContextMap()["task"])
	})
}

func TestBadOptionStopsTheApplication(t *testing.T) {
	app := fx.New(execfx.Module, debugfx.Module(execdebug.WithStallThreshold(-1)), fx.NopLogger)
	assert.ErrorContains(t, app.Err(), "WithStallThreshold")
}
