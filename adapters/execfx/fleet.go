package execfx

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"go.uber.org/fx"

	"github.com/heddle/heddle/adapters/execconfig"
	"github.com/heddle/heddle/adapters/execzap"
	"github.com/heddle/heddle/executor"
)

// Executors is every executor of the application, in the order of their names.
type Executors []*executor.Executor

// Named returns the executor with a name, in any letter case. "" means the
// default one.
func (all Executors) Named(name string) (*executor.Executor, error) {
	if name == "" {
		name = defaultName
	}
	names := make([]string, len(all))
	for i, ex := range all {
		if names[i] = ex.Name(); strings.EqualFold(names[i], name) {
			return ex, nil
		}
	}
	return nil, fmt.Errorf("execfx: no executor is named %q; declare it with execfx.Executor, or choose from %s", name, strings.Join(names, ", "))
}

func (all Executors) fallback() (*executor.Executor, error) { return all.Named(defaultName) }

// fleet is the executors and what they were built from. One constructor builds
// them all, so that one hook can stop them together.
type fleet struct {
	executors Executors
	telemetry *telemetry
	source    *execconfig.Source
}

func (f *fleet) list() Executors { return slices.Clone(f.executors) }

type fleetParams struct {
	fx.In
	Lifecycle fx.Lifecycle
	// Telemetry comes first, so that its providers stop after the Needs.
	Telemetry *telemetry
	Schema    schema
	Source    optionalSource
	Observers []executor.Observer `group:"heddle.observers"`
	Needs     []need              `group:"heddle.needs"`
}

func newFleet(p fleetParams) (*fleet, error) {
	source, err := p.Source.get()
	if err != nil {
		return nil, err
	}
	configs, err := source.Executors(execconfig.Schema(p.Schema))
	if err != nil {
		return nil, err
	}
	f := &fleet{telemetry: p.Telemetry, source: source}
	for _, base := range p.Schema.Executors {
		config := configs[base.Name]
		config.Observers = slices.Concat(config.Observers, p.Observers)
		ex, err := p.Telemetry.newExecutor(config)
		if err != nil {
			return nil, fmt.Errorf("execfx: executor %s: %w", base.Name, err)
		}
		f.executors = append(f.executors, ex)
	}
	p.Lifecycle.Append(fx.StartStopHook(f.start, f.stop))
	return f, nil
}

func (f *fleet) start() {
	for _, ex := range f.executors {
		execzap.Started(f.telemetry.logger, ex)
	}
}

func (f *fleet) stop(ctx context.Context) error {
	defer f.telemetry.flush(ctx)
	return drain(ctx, f.executors, f.telemetry.logger)
}
