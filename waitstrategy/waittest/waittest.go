// Package waittest checks wait strategies.
package waittest

import (
	"errors"
	"fmt"

	"github.com/heddle/heddle/internal/conformance"
	"github.com/heddle/heddle/waitstrategy"
)

// TestStrategy checks that w keeps the rules of [waitstrategy.WaitStrategy], and
// returns an error that describes each rule that it broke. It plays workers that
// find no task, alone and several at once. Run it with the race detector.
func TestStrategy(w waitstrategy.WaitStrategy) error {
	if w == nil {
		return errors.New("waittest: the strategy is nil")
	}
	worker := func() error {
		// The count starts again whenever the worker finds a task.
		for _, most := range []int{1, 3, waitstrategy.MaxMisses, 100, 1} {
			if err := miss(w, most); err != nil {
				return err
			}
		}
		return nil
	}
	return conformance.Run("waittest",
		conformance.Check{Rule: "for one worker", Run: worker},
		conformance.Check{Rule: "for several workers at once", Run: func() error { return conformance.Concurrently(worker) }},
	)
}

// miss goes on past a park, since a swap can bring w in at any count.
func miss(w waitstrategy.WaitStrategy, most int) error {
	for misses := 1; misses <= most; misses++ {
		switch step := w.Next(misses); step {
		case waitstrategy.StepPark, waitstrategy.StepYield, waitstrategy.StepSpin:
		default:
			return fmt.Errorf("Next(%d) returned %d; use StepPark, StepYield or StepSpin", misses, step)
		}
	}
	return nil
}
