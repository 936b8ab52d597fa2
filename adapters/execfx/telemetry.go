package execfx

import "github.com/heddle/heddle/executor"

type telemetry struct{}

func newTelemetry() *telemetry { return new(telemetry) }

func (*telemetry) newExecutor(config executor.Config) (*executor.Executor, error) {
	return executor.New(config)
}
