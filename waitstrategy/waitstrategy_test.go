package waitstrategy_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/heddle/heddle/waitstrategy"
	"github.com/heddle/heddle/waitstrategy/waittest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestBuiltInStrategiesSpinThenYieldThenPark(t *testing.T) {
	for strategy, want := range map[waitstrategy.WaitStrategy]struct{ spins, yields int }{
		waitstrategy.Park():    {0, 0},
		waitstrategy.Yield():   {0, 256},
		waitstrategy.Spin():    {4096, 0},
		waitstrategy.Backoff(): {64, 16},
	} {
		require.NoError(t, waittest.TestStrategy(strategy))
		misses := 1
		count := func(step waitstrategy.Step) int {
			from := misses
			for misses <= waitstrategy.MaxMisses && strategy.Next(misses) == step {
				misses++
			}
			return misses - from
		}
		assert.Equal(t, want.spins, count(waitstrategy.StepSpin), "%v", strategy)
		assert.Equal(t, want.yields, count(waitstrategy.StepYield), "%v", strategy)
		assert.Equal(t, waitstrategy.MaxMisses-want.spins-want.yields, count(waitstrategy.StepPark), "%v", strategy)
	}
}

// secondLook yields once before it parks.
type secondLook struct{}

func (secondLook) Next(misses int) waitstrategy.Step {
	if misses == 1 {
		return waitstrategy.StepYield
	}
	return waitstrategy.StepPark
}

func ExampleWaitStrategy() {
	fmt.Println(waittest.TestStrategy(secondLook{}))
	// Output: <nil>
}
