package execconfig

import (
	"errors"
	"time"

	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/queue"
	"github.com/heddle/heddle/waitstrategy"
)

// Builtins returns Heddle's own plugins. Each is named after its constructor,
// in snake case.
func Builtins() []Plugin {
	return []Plugin{
		Policy("affinity_then_least_loaded", NoSettings(policy.AffinityThenLeastLoaded)),
		Policy("least_loaded", NoSettings(policy.LeastLoaded)),
		Policy("round_robin", NoSettings(policy.RoundRobin)),
		Policy("affinity", NoSettings(policy.Affinity)),
		Queue("heap", NoSettings(queue.Heap)),
		Queue("fifo", NoSettings(queue.FIFO)),
		Queue("lifo", NoSettings(queue.LIFO)),
		Queue("deadline", NoSettings(queue.Deadline)),
		Queue("aging", buildAging),
		WaitStrategy("park", NoSettings(waitstrategy.Park)),
		WaitStrategy("yield", NoSettings(waitstrategy.Yield)),
		WaitStrategy("spin", NoSettings(waitstrategy.Spin)),
		WaitStrategy("backoff", NoSettings(waitstrategy.Backoff)),
	}
}

// NoSettings makes a build function of a constructor that takes nothing.
func NoSettings[P any](constructor func() P) func(struct{}) (P, error) {
	return func(struct{}) (P, error) { return constructor(), nil }
}

const defaultAgingStep = time.Second

type agingSettings struct {
	Step *time.Duration `koanf:"step"`
}

func buildAging(settings agingSettings) (queue.Factory, error) {
	switch {
	case settings.Step == nil:
		return queue.Aging(defaultAgingStep), nil
	case *settings.Step == 0:
		return nil, errors.New("step must be more than 0s")
	}
	return queue.Aging(*settings.Step), nil
}
