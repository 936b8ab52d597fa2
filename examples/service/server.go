package main

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"go.uber.org/fx"
	"go.uber.org/zap"
)

// stopTimeout is a server's share of the 15 s that fx gives all stop hooks. A
// server that used them up would make fx skip the drain.
const stopTimeout = 3 * time.Second

// servers starts HTTP servers with the application.
type servers struct {
	fx.In
	Lifecycle  fx.Lifecycle
	Shutdowner fx.Shutdowner
	Logger     *zap.Logger
}

func (s servers) serve(name, address string, handler http.Handler) {
	logger := s.Logger.With(zap.String("server", name))
	server := &http.Server{Handler: handler, ReadTimeout: 10 * time.Second}
	s.Lifecycle.Append(fx.StartStopHook(
		func() error {
			listener, err := net.Listen("tcp", address)
			if err != nil {
				return err
			}
			logger.Info("listening", zap.Stringer("address", listener.Addr()))
			go func() {
				if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
					logger.Error("server failed", zap.Error(errors.Join(err, s.Shutdowner.Shutdown(fx.ExitCode(1)))))
				}
			}()
			return nil
		},
		func(ctx context.Context) error {
			ctx, cancel := context.WithTimeout(ctx, stopTimeout)
			defer cancel()
			if err := server.Shutdown(ctx); err != nil {
				logger.Warn("cutting off the last requests", zap.Error(err))
				return server.Close()
			}
			return nil
		},
	))
}

func serveOrders(s servers, settings settings, orders *orders, tracers trace.TracerProvider) {
	mux := http.NewServeMux()
	mux.Handle("POST /orders", traced(tracers.Tracer("service"), orders))
	s.serve("orders", settings.listen, mux)
}

// traced gives each request a span, and tells the client the ID of its trace.
func traced(tracer trace.Tracer, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx := propagation.TraceContext{}.Extract(r.Context(), propagation.HeaderCarrier(r.Header))
		ctx, span := tracer.Start(ctx, r.Pattern, trace.WithSpanKind(trace.SpanKindServer))
		defer span.End()
		w.Header().Set("Trace-Id", span.SpanContext().TraceID().String())
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}
