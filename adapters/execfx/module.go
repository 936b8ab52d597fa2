// Package execfx builds executors in an fx application, and drains them when it
// stops.
//
// [Module] alone provides an *executor.Executor. The other options add to it.
// It uses the application's *zap.Logger and its tracer and meter providers, if
// there are any.
//
// An application stops in this order:
//
//  1. Whatever depends on an executor, such as a server, and the periodic jobs.
//  2. The executors drain, together. Traces and metrics are flushed.
//  3. Whatever [Needs] names, and what plugins and observers depend on.
package execfx

import (
	"fmt"

	"go.uber.org/fx"

	"github.com/heddle/heddle/adapters/execconfig"
	"github.com/heddle/heddle/adapters/internal/fxcheck"
	"github.com/heddle/heddle/executor"
)

// Module provides the default *executor.Executor, [Executors] and *[Jobs].
// List it before the application's own modules: what is built after the
// executors stops before them, and so can submit until its end.
var Module = fx.Module("heddle",
	fx.Supply(new(moduleMark)),
	builtins(),
	fx.Provide(newSchema, newTelemetry, newFleet, (*fleet).list, Executors.fallback, newJobs),
	provideNamed(defaultName),
	fx.Invoke(func(*Jobs) {}),
)

type moduleMark struct{}

const defaultName = "default"

// The value groups through which options reach the module.
const (
	basesGroup     = `group:"heddle.executors"`
	jobsGroup      = `group:"heddle.jobs"`
	needsGroup     = `group:"heddle.needs"`
	observersGroup = `group:"heddle.observers"`
	pluginsGroup   = `group:"heddle.plugins"`
	sectionsGroup  = `group:"heddle.sections"`
)

// Executor declares an executor, which constructors ask for with a tag such as
// `name:"io"`. config holds wherever the config file and the environment are
// silent. With no Name it is that of the default executor.
func Executor(config executor.Config) fx.Option {
	if isDefault(config) {
		config.Name = defaultName
		return supplyTo(basesGroup, config)
	}
	return fx.Options(supplyTo(basesGroup, config), provideNamed(config.Name))
}

func provideNamed(name string) fx.Option {
	return fx.Provide(fx.Annotated{Name: name, Target: func(all Executors) (*executor.Executor, error) { return all.Named(name) }})
}

type need struct{}

// Needs builds T before the executors, so that T stops after they have drained.
// Name everything with a stop hook that tasks use. T must not itself depend on
// an executor. For a value with a name, T is a struct that embeds fx.In.
func Needs[T any]() fx.Option {
	return fx.Provide(fx.Annotate(func(T) need { return need{} }, fx.ResultTags(needsGroup)))
}

// Plugin lets the config choose a plugin by name. constructor returns an
// execconfig.Plugin, and perhaps an error, and may take dependencies.
func Plugin(constructor any) fx.Option {
	return provideTo[execconfig.Plugin]("Plugin", pluginsGroup, constructor)
}

func builtins() fx.Option {
	var options []fx.Option
	for _, plugin := range execconfig.Builtins() {
		options = append(options, Plugin(func() execconfig.Plugin { return plugin }))
	}
	return fx.Options(options...)
}

// Observer adds an observer to every executor. constructor returns something
// that implements executor.Observer, and perhaps an error. It may take
// dependencies, but not an executor.
func Observer(constructor any) fx.Option {
	if err := fxcheck.Constructor[executor.Observer](constructor); err != nil {
		return fx.Error(fmt.Errorf("execfx: Observer: %w", err))
	}
	return fx.Provide(fx.Annotate(constructor, fx.As(new(executor.Observer)), fx.ResultTags(observersGroup)))
}
