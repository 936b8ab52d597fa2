package ratelimit

import (
	"fmt"
	"math"
	"time"

	"golang.org/x/time/rate"
)

// Limit is a token bucket. The zero Limit means no limit.
type Limit struct {
	// PerSecond is how many tasks may start each second, in the long run.
	// For one a minute, write 1.0 / 60. 0 means no limit.
	PerSecond float64
	// Burst is how many may start at once after a quiet time. 0 means 1, or
	// the tokens of 10 ms if those are more, so that a late timer costs none.
	Burst int
}

const defaultBurstsPerSecond = 100

// Validate returns an error that names a bad field of l.
func (l Limit) Validate() error {
	switch {
	case l.PerSecond < 0 || math.IsNaN(l.PerSecond) || math.IsInf(l.PerSecond, 0):
		return fmt.Errorf("ratelimit: PerSecond is %v; it must be positive and finite, or 0 for no limit", l.PerSecond)
	case l.Burst < 0:
		return fmt.Errorf("ratelimit: Burst is %d; it must be positive, or 0 for the default", l.Burst)
	case l.PerSecond == 0 && l.Burst > 0:
		return fmt.Errorf("ratelimit: Burst is %d but PerSecond is 0, which means no limit; set both or neither", l.Burst)
	}
	return nil
}

// bucket is the state of one Limit. A nil bucket always has a token.
type bucket struct {
	tokens *rate.Limiter
	key    string
	// checkAt is the soonest that a key's bucket can be full again.
	checkAt time.Time
}

func newBucket(key string, l Limit) *bucket {
	if l.PerSecond == 0 {
		return nil
	}
	if l.Burst == 0 {
		l.Burst = int(max(1, min(l.PerSecond/defaultBurstsPerSecond, math.MaxInt32)))
	}
	return &bucket{tokens: rate.NewLimiter(rate.Limit(l.PerSecond), l.Burst), key: key}
}

// take does not reserve, because the task that waits may be cancelled.
func (b *bucket) take(now time.Time) (wait time.Duration) {
	if b == nil || b.tokens.AllowN(now, 1) {
		return 0
	}
	return max(1, b.timeToHave(1, now))
}

func (b *bucket) timeToFill(now time.Time) time.Duration {
	return b.timeToHave(b.tokens.Burst(), now)
}

// longestWait keeps a tiny rate from overflowing a Duration.
const longestWait = 100 * 365 * 24 * time.Hour

func (b *bucket) timeToHave(tokens int, now time.Time) time.Duration {
	seconds := (float64(tokens) - b.tokens.TokensAt(now)) / float64(b.tokens.Limit())
	return time.Duration(min(math.Round(seconds*float64(time.Second)), float64(longestWait)))
}
