package waittest_test

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"go.uber.org/goleak"

	"github.com/heddle/heddle/waitstrategy"
	"github.com/heddle/heddle/waitstrategy/waittest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type strategy func(misses int) waitstrategy.Step

func (s strategy) Next(misses int) waitstrategy.Step { return s(misses) }

func TestBrokenStrategiesFail(t *testing.T) {
	for want, broken := range map[string]waitstrategy.WaitStrategy{
		"is nil":                 nil,
		"Next(3) returned 3":     strategy(func(misses int) waitstrategy.Step { return waitstrategy.Step(misses) }),
		"Next(65536) returned -": strategy(func(misses int) waitstrategy.Step { return waitstrategy.Step(-misses / waitstrategy.MaxMisses) }),
		"index out of range":     strategy(func(misses int) waitstrategy.Step { return make([]waitstrategy.Step, 100)[misses] }),
	} {
		assert.ErrorContains(t, waittest.TestStrategy(broken), want)
	}
}

func TestStrategyThatSleepsFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		err := waittest.TestStrategy(strategy(func(int) waitstrategy.Step {
			select {
			case <-time.After(10 * time.Millisecond):
			case <-t.Context().Done():
			}
			return waitstrategy.StepSpin
		}))
		assert.ErrorContains(t, err, "must not block")
	})
}

func TestStrategyForOneWorkerOnlyFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var inUse sync.Mutex
		err := waittest.TestStrategy(strategy(func(misses int) waitstrategy.Step {
			if !inUse.TryLock() {
				panic("called concurrently")
			}
			defer inUse.Unlock()
			if misses == 1 {
				time.Sleep(time.Nanosecond) // on fake time, this lets every other worker in
			}
			return waitstrategy.StepPark
		}))
		assert.ErrorContains(t, err, "several workers at once: panic: called concurrently")
	})
}
