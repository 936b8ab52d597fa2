// Package debugfx puts the executors and periodic jobs of an fx application on
// the page of package execdebug.
package debugfx

import (
	"errors"
	"slices"

	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/heddle/heddle/adapters/execdebug"
	"github.com/heddle/heddle/adapters/execfx"
)

// Module provides an *execdebug.Monitor that watches every executor of
// execfx.Module, and every job that execfx.Periodic declares. The application
// mounts it. Stall warnings go to the application's *zap.Logger, if it has one.
func Module(opts ...execdebug.Option) fx.Option {
	return fx.Module("heddle.debug",
		fx.Provide(func(p params) (*execdebug.Monitor, error) { return execdebug.New(slices.Concat(p.defaults(), opts)...) }),
		execfx.Observer(func(monitor *execdebug.Monitor) *execdebug.Monitor { return monitor }),
		fx.Invoke(watch),
	)
}

type params struct {
	fx.In
	Logger *zap.Logger `optional:"true"`
}

func (p params) defaults() []execdebug.Option {
	if p.Logger == nil {
		return nil
	}
	return []execdebug.Option{execdebug.WithStallLog(p.Logger.Sugar().Warnw)}
}

func watch(lifecycle fx.Lifecycle, monitor *execdebug.Monitor, executors execfx.Executors, jobs *execfx.Jobs) error {
	lifecycle.Append(fx.StartHook(func() error { return forAll(jobs.All(), monitor.WatchJob) }))
	return forAll(executors, monitor.Watch)
}

func forAll[T any](items []T, watch func(T) error) (err error) {
	for _, item := range items {
		err = errors.Join(err, watch(item))
	}
	return err
}
