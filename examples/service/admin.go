package main

import (
	"net"
	"net/http"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	exporter "go.opentelemetry.io/otel/exporters/prometheus"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.uber.org/fx"

	"github.com/heddle/heddle/adapters/execdebug"
	"github.com/heddle/heddle/adapters/execdebug/debugfx"
)

// admin serves the debug page and the metrics.
func admin() fx.Option {
	return fx.Options(
		fx.Provide(prometheus.NewRegistry, newMeterProvider),
		debugfx.Module(),
		fx.Invoke(serveAdmin),
	)
}

func newMeterProvider(registry *prometheus.Registry) (*sdkmetric.MeterProvider, error) {
	reader, err := exporter.New(exporter.WithRegisterer(registry))
	if err != nil {
		return nil, err
	}
	return sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader)), nil
}

// serveAdmin listens on loopback alone: the page shows keys, errors and stacks.
func serveAdmin(s servers, settings settings, monitor *execdebug.Monitor, registry *prometheus.Registry) {
	mux := http.NewServeMux()
	mux.Handle("/debug/heddle", monitor)
	mux.Handle("/metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	s.serve("admin", net.JoinHostPort("127.0.0.1", strconv.Itoa(settings.adminPort)), mux)
}
