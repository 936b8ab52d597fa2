// Package natsfx opens a fleet in an fx application, and serves its handlers.
//
// An application stops in this order: the worker stops fetching and finishes
// its tasks, the executors drain, and the fleet closes. So a draining task can
// still post to the fleet.
package natsfx

import (
	"context"
	"fmt"
	"time"

	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/heddle/heddle/adapters/execfx"
	"github.com/heddle/heddle/adapters/execnats"
	"github.com/heddle/heddle/adapters/internal/fxcheck"
)

// Module provides an *execnats.Fleet, which the "nats" section of the
// executors' config describes. List it after execfx.Module.
//
// The fleet opens in fx.New, so that constructors can use it. If fx.New then
// fails, fx runs no hook, and the fleet stays open until the process exits.
var Module = fx.Module("heddle.nats",
	execfx.Section("nats", Settings{}),
	fx.Supply(new(moduleMark)),
	fx.Provide(open),
	execfx.Needs[*execnats.Fleet](),
	fx.Invoke(serve),
)

type moduleMark struct{}

// Handler has the application serve a kind. constructor returns an
// execnats.Handler, and perhaps an error. It may take dependencies, which stop
// after the worker has.
func Handler(constructor any) fx.Option {
	if err := fxcheck.Constructor[execnats.Handler](constructor); err != nil {
		return fx.Error(fmt.Errorf("natsfx: Handler: %w", err))
	}
	return fx.Options(fx.Provide(fx.Annotate(constructor, fx.ResultTags(`group:"heddle.nats.handlers"`))),
		fxcheck.Present[moduleMark]("natsfx: Handler: the kind would never be served; add natsfx.Module"))
}

type fleetParams struct {
	fx.In
	Lifecycle fx.Lifecycle
	Settings  Settings
	Logger    *zap.Logger `optional:"true"`
}

func open(p fleetParams) (*execnats.Fleet, error) {
	config := p.Settings.Config()
	if p.Logger != nil {
		config.OnError = func(_ context.Context, err error) { p.Logger.Error("fleet error", zap.Error(err)) }
	}
	fleet, err := execnats.Open(context.Background(), config)
	if err == nil {
		p.Lifecycle.Append(fx.StopHook(fleet.Close))
	}
	return fleet, err
}

type workerParams struct {
	fx.In
	Lifecycle fx.Lifecycle
	Settings  Settings
	Fleet     *execnats.Fleet
	Executors execfx.Executors
	Handlers  []execnats.Handler `group:"heddle.nats.handlers"`
}

func serve(p workerParams) {
	var worker *execnats.Worker
	p.Lifecycle.Append(fx.StartStopHook(
		func(ctx context.Context) error {
			// Not before the start, so that after an error fx closes the fleet.
			ex, err := p.Executors.Named(p.Settings.Executor)
			if err == nil && len(p.Handlers) > 0 {
				worker, err = p.Fleet.Serve(ctx, ex, p.Handlers...)
			}
			return err
		},
		func(ctx context.Context) error {
			if worker == nil {
				return nil
			}
			// All hooks share one timeout, and fx skips those that come after it.
			if deadline, ok := ctx.Deadline(); ok {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
				defer cancel()
			}
			return worker.Stop(ctx)
		}))
}
