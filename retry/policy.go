// Package retry decides when a failed task runs again.
//
// Give a [Policy] to executor.WithRetry. The executor does the waiting, so a
// task holds no worker between its attempts.
package retry

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/heddle/heddle/result"
)

const (
	// Forever is the Policy.Attempts that leaves it to a deadline or a
	// cancellation to end the attempts.
	Forever = math.MaxInt32
	// NoJitter is the Policy.Jitter that makes the delays exact.
	NoJitter = -1
)

const (
	defaultAttempts     = 3
	defaultInitialDelay = 100 * time.Millisecond
	defaultMaxDelay     = 30 * time.Second
	defaultMultiplier   = 2
	defaultJitter       = 0.5

	// longestDelay keeps the library's arithmetic far from overflow.
	longestDelay = 365 * 24 * time.Hour
	// leastGrowth bounds the steps from the first delay to the greatest.
	leastGrowth = 1.01
)

// Policy is exponential backoff with jitter. It holds no state, so any number
// of tasks may share one. The zero Policy makes three attempts, about 100 ms
// and 200 ms apart. In JSON, the delays are nanoseconds.
type Policy struct {
	// Attempts is how often the task may run, the first time included.
	// 0 means 3.
	Attempts int `json:"attempts,omitzero"`
	// InitialDelay follows the first attempt. 0 means 100 ms. It is at most a year.
	InitialDelay time.Duration `json:"initial_delay,omitzero"`
	// MaxDelay bounds every delay, jitter included. 0 means 30 s, or ten times
	// InitialDelay if that is more. It is at most a year.
	MaxDelay time.Duration `json:"max_delay,omitzero"`
	// Multiplier takes each delay to the next. 0 means 2. It is 1, for a
	// constant delay, or at least 1.01.
	Multiplier float64 `json:"multiplier,omitzero"`
	// Jitter, up to 1, is the share by which a delay may be shorter or longer,
	// at random. 0 means 0.5, and NoJitter means none.
	Jitter float64 `json:"jitter,omitzero"`
}

// Validate returns an error that names each bad field of p.
func (p Policy) Validate() error {
	var errs []error
	if p.Attempts < 0 {
		errs = append(errs, fmt.Errorf("retry: Attempts is %d; it must be positive, or 0 for the default", p.Attempts))
	}
	if p.InitialDelay < 0 || p.InitialDelay > longestDelay {
		errs = append(errs, fmt.Errorf("retry: InitialDelay is %v; it must be from 0 to a year", p.InitialDelay))
	}
	if p.MaxDelay != 0 && (p.MaxDelay < max(0, p.InitialDelay) || p.MaxDelay > longestDelay) {
		errs = append(errs, fmt.Errorf("retry: MaxDelay is %v; it must be from InitialDelay to a year, or 0 for the default", p.MaxDelay))
	}
	if m := p.Multiplier; m != 0 && m != 1 && (m < leastGrowth || math.IsNaN(m) || math.IsInf(m, 0)) {
		errs = append(errs, fmt.Errorf("retry: Multiplier is %v; it must be 1, a finite number from %v up, or 0 for the default", m, leastGrowth))
	}
	if j := p.Jitter; j != NoJitter && (j < 0 || j > 1 || math.IsNaN(j)) {
		errs = append(errs, fmt.Errorf("retry: Jitter is %v; it must be from 0 to 1, or NoJitter", j))
	}
	return errors.Join(errs...)
}

// Delay implements executor.RetryPolicy: it says whether and when to run again
// after attempt, counted from 1, has failed with err.
//
// It never retries a [Permanent] error, a panic or result.ErrLate, and a policy
// that fails [Policy.Validate] retries nothing.
func (p Policy) Delay(attempt int, err error) (delay time.Duration, again bool) {
	attempts := cmp.Or(p.Attempts, defaultAttempts)
	if attempt >= attempts || !isRetryable(err) || p.Validate() != nil {
		return 0, false
	}
	if named, ok := errors.AsType[*delayedError](err); ok {
		return max(0, named.delay), true
	}
	return p.backOff(attempt), true
}

func isRetryable(err error) bool {
	_, panicked := errors.AsType[*result.PanicError](err)
	return err != nil && !panicked && !IsPermanent(err) && !errors.Is(err, result.ErrLate)
}

// backOff replays the library's sequence up to attempt, or until it is level.
func (p Policy) backOff(attempt int) time.Duration {
	initial := cmp.Or(p.InitialDelay, defaultInitialDelay)
	greatest := cmp.Or(p.MaxDelay, max(defaultMaxDelay, 10*initial))
	jitter := max(0, cmp.Or(p.Jitter, defaultJitter))
	// The library adds jitter after its cap. Cutting that off would give half
	// of all tasks the same delay, so the cap leaves room for it.
	level := time.Duration(float64(greatest) / (1 + jitter))

	sequence := backoff.ExponentialBackOff{
		InitialInterval: min(initial, level),
		MaxInterval:     level,
		Multiplier:      cmp.Or(p.Multiplier, defaultMultiplier),
	}
	var previous time.Duration
	for range attempt - 1 {
		delay := sequence.NextBackOff()
		if delay == previous {
			break
		}
		previous = delay
	}
	sequence.RandomizationFactor = jitter
	return min(sequence.NextBackOff(), greatest)
}
