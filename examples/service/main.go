// Command service takes orders over HTTP, under fx.
//
// Each request asks three suppliers at once on an executor for I/O, screens the
// order on one for CPU work, and posts the saving, which outlives the request.
// The suppliers and the store's latency are simulated. A periodic job flushes
// the store. When an executor is full the answer is 503, and SIGTERM loses no
// order that got a 202.
//
//	go run ./examples/service -config examples/service/heddle.yaml
//	curl -i -d customer=mill -d item=yarn http://127.0.0.1:8080/orders
//
// Traces go where the OTEL_* variables say; see docs/tracing.md. The debug page
// is at http://127.0.0.1:6060/debug/heddle, and the metrics at /metrics there.
package main

import (
	"flag"
	"time"

	"go.uber.org/fx"
	"go.uber.org/fx/fxevent"
	"go.uber.org/zap"

	"github.com/heddle/heddle/adapters/execfx"
	"github.com/heddle/heddle/adapters/execfx/otlpfx"
	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/periodic"
)

type settings struct {
	config, listen, store                     string
	adminPort                                 int
	supplierLatency, storeLatency, flushEvery time.Duration
}

func main() {
	var s settings
	flag.StringVar(&s.config, "config", "", "`file` with the executors' settings, reloaded when it changes")
	flag.StringVar(&s.listen, "listen", "127.0.0.1:8080", "`address` for orders")
	flag.IntVar(&s.adminPort, "admin-port", 6060, "`port` on 127.0.0.1 for the debug page and the metrics")
	flag.StringVar(&s.store, "store", "orders.txt", "`file` that orders are appended to")
	flag.DurationVar(&s.supplierLatency, "supplier-latency", 15*time.Millisecond, "round trip to a supplier")
	flag.DurationVar(&s.storeLatency, "store-latency", 10*time.Millisecond, "round trip to the store")
	flag.DurationVar(&s.flushEvery, "flush-every", 5*time.Second, "period of the job that flushes the store")
	flag.Parse()

	app := fx.New(
		execfx.Module,
		execfx.Executor(executor.Config{WhenFull: executor.Reject}),
		execfx.Executor(executor.Config{Name: "io", Workers: 64, QueueCapacity: 32, WhenFull: executor.Reject}),
		execfx.Needs[*store](), // so that the store closes after the drain
		execfx.Periodic(newFlushJob),
		configFile(s.config),
		otlpfx.Module,
		admin(),
		fx.Supply(s),
		fx.Provide(zap.NewProduction, newStore, newOrders),
		fx.Invoke(serveOrders),
		fx.WithLogger(newFxLogger),
	)
	// Run catches signals only after the start, when orders may have been taken.
	// Wait catches them from now on, and keeps one for Run.
	app.Wait()
	app.Run()
}

func configFile(path string) fx.Option {
	if path == "" {
		return fx.Options()
	}
	return fx.Options(execfx.ConfigFile(path), execfx.Reload)
}

func newFlushJob(store *store, settings settings) execfx.Job {
	return execfx.Job{Name: "flush store", Executor: "io", Schedule: periodic.Every(settings.flushEvery), Run: store.flush}
}

// newFxLogger keeps fx's errors, and leaves out its account of the graph.
func newFxLogger(logger *zap.Logger) fxevent.Logger {
	events := &fxevent.ZapLogger{Logger: logger}
	events.UseLogLevel(zap.DebugLevel)
	return events
}
