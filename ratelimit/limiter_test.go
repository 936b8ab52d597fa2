package ratelimit_test

import (
	"math"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/heddle/heddle/internal/bubble"
	"github.com/heddle/heddle/ratelimit"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newLimiter(t *testing.T, config ratelimit.Config) *ratelimit.Limiter {
	t.Helper()
	limiter, err := ratelimit.New(config)
	require.NoError(t, err)
	return limiter
}

func eachKey(limit ratelimit.Limit) ratelimit.Config {
	return ratelimit.Config{PerKey: func(string) ratelimit.Limit { return limit }}
}

func TestBurstAndThenTheRate(t *testing.T) {
	for _, c := range []struct {
		limit ratelimit.Limit
		burst int
		wait  time.Duration
	}{
		{ratelimit.Limit{PerSecond: 2}, 1, time.Second / 2},
		{ratelimit.Limit{PerSecond: 3, Burst: 5}, 5, time.Second / 3},
		{ratelimit.Limit{PerSecond: 1.0 / 3600}, 1, time.Hour},
		{ratelimit.Limit{PerSecond: 10_000}, 100, 100 * time.Microsecond},
	} {
		for _, key := range []string{"", "k"} {
			synctest.Test(t, func(t *testing.T) {
				config := eachKey(c.limit)
				config.Total = c.limit
				limiter := newLimiter(t, config)
				for range c.burst {
					require.Zero(t, limiter.Take(key))
				}
				for range 20 {
					wait := limiter.Take(key)
					require.InDelta(t, c.wait, wait, 1)
					require.Equal(t, wait, limiter.Take(key), "a refusal took a token")
					synctest.Sleep(wait)
					require.Zero(t, limiter.Take(key))
				}
				assert.Zero(t, limiter.Take("another"))
			})
		}
	}
}

func TestNoLimit(t *testing.T) {
	var none *ratelimit.Limiter
	assert.Zero(t, none.Take("")+none.Take("k"))
	for _, limiter := range []*ratelimit.Limiter{{}, newLimiter(t, eachKey(ratelimit.Limit{}))} {
		for range 100 {
			assert.Zero(t, limiter.Take("")+limiter.Take("k"))
		}
		assert.True(t, limiter.IsQuiet())
	}
}

func TestTinyRateDoesNotOverflow(t *testing.T) {
	limiter := newLimiter(t, ratelimit.Config{Total: ratelimit.Limit{PerSecond: math.SmallestNonzeroFloat64}})
	assert.Zero(t, limiter.Take(""))
	assert.Greater(t, limiter.Take(""), 365*24*time.Hour)
}

func TestBadLimitIsNamed(t *testing.T) {
	for want, limit := range map[string]ratelimit.Limit{
		"PerSecond is -1":   {PerSecond: -1},
		"PerSecond is NaN":  {PerSecond: math.NaN()},
		"PerSecond is +Inf": {PerSecond: math.Inf(1)},
		"Burst is -1":       {PerSecond: 1, Burst: -1},
		"set both":          {Burst: 5},
	} {
		_, err := ratelimit.New(ratelimit.Config{Total: limit})
		assert.ErrorContains(t, err, want)
	}
}

func TestConcurrentTakersShareTheBurst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := newLimiter(t, eachKey(ratelimit.Limit{PerSecond: 1, Burst: 100}))
		var taken atomic.Int32
		var group sync.WaitGroup
		for range 500 {
			group.Go(func() {
				if limiter.Take("k") == 0 {
					taken.Add(1)
				}
			})
		}
		group.Wait()
		assert.EqualValues(t, 100, taken.Load())
	})
}

func TestKeyIsForgottenOnlyOnceItsBucketIsFull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := newLimiter(t, eachKey(ratelimit.Limit{PerSecond: 0.1, Burst: 3}))
		for range 3 {
			require.Zero(t, limiter.Take("k"))
		}
		synctest.Sleep(25 * time.Second)
		require.Zero(t, limiter.Take("k")+limiter.Take("k"))
		assert.Equal(t, 5*time.Second, limiter.Take("k"))
		assert.False(t, limiter.IsQuiet())
		synctest.Sleep(27 * time.Second)
		assert.True(t, limiter.IsQuiet())
	})
}

func TestIdleKeysLeaveNoMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := newLimiter(t, ratelimit.Config{PerKey: func(key string) ratelimit.Limit {
			if key == "slow" {
				return ratelimit.Limit{PerSecond: 1.0 / 3600}
			}
			return ratelimit.Limit{PerSecond: 1}
		}})
		before := bubble.LiveBytes()
		limiter.Take("slow")
		for i := range 100_000 {
			limiter.Take(strconv.Itoa(i))
		}
		require.Greater(t, bubble.LiveBytes()-before, int64(5<<20))
		synctest.Sleep(2 * time.Second)
		assert.Less(t, bubble.LiveBytes()-before, int64(256<<10))
		assert.Positive(t, limiter.Take("slow"))
		synctest.Sleep(time.Hour)
		assert.True(t, limiter.IsQuiet())
		runtime.KeepAlive(limiter)
	})
}
