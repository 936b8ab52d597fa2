package retry_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/internal/bubble"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/retry"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var errBroken = errors.New("broken")

const year = 365 * 24 * time.Hour

func TestDelaysWithoutJitter(t *testing.T) {
	for name, c := range map[string]struct {
		policy retry.Policy
		want   []float64
	}{
		"defaults":         {retry.Policy{}, []float64{0.1, 0.2}},
		"one attempt":      {retry.Policy{Attempts: 1}, nil},
		"up to MaxDelay":   {retry.Policy{Attempts: 6, InitialDelay: time.Second, MaxDelay: 20 * time.Second, Multiplier: 3}, []float64{1, 3, 9, 20, 20}},
		"constant":         {retry.Policy{Attempts: 4, InitialDelay: time.Second, Multiplier: 1}, []float64{1, 1, 1}},
		"a long first one": {retry.Policy{Attempts: 7, InitialDelay: time.Minute}, []float64{60, 120, 240, 480, 600, 600}},
		"a short greatest": {retry.Policy{MaxDelay: 10 * time.Millisecond}, []float64{0.01, 0.01}},
	} {
		c.policy.Jitter = retry.NoJitter
		var got []time.Duration
		for attempt := 1; attempt < 100; attempt++ {
			if delay, again := c.policy.Delay(attempt, errBroken); again {
				got = append(got, delay)
			}
		}
		assert.Equal(t, bubble.Seconds(c.want...), got, name)
	}
}

func TestJitterFillsItsRangeAndStaysBelowMaxDelay(t *testing.T) {
	for _, c := range []struct {
		policy      retry.Policy
		attempt     int
		least, most time.Duration
	}{
		{retry.Policy{}, 1, 50 * time.Millisecond, 150 * time.Millisecond},
		{retry.Policy{Jitter: 0.1}, 2, 180 * time.Millisecond, 220 * time.Millisecond},
		{retry.Policy{Attempts: retry.Forever}, retry.Forever - 1, 10 * time.Second, 30 * time.Second},
		{retry.Policy{InitialDelay: year, MaxDelay: year, Multiplier: math.MaxFloat64, Jitter: 1}, 2, 0, year},
	} {
		least, most, distinct := time.Duration(math.MaxInt64), time.Duration(0), map[time.Duration]bool{}
		for range 2000 {
			delay, _ := c.policy.Delay(c.attempt, errBroken)
			least, most, distinct[delay] = min(least, delay), max(most, delay), true
		}
		tenth := (c.most - c.least) / 10
		assert.True(t, least >= c.least && least < c.least+tenth, "least %v of %+v", least, c)
		assert.True(t, most <= c.most && most > c.most-tenth, "most %v of %+v", most, c)
		assert.Greater(t, len(distinct), 1900)
	}
}

func TestErrorsThatAreNotRetried(t *testing.T) {
	for _, err := range []error{
		nil,
		fmt.Errorf("wrapped: %w", retry.Permanent(errBroken)),
		retry.After(time.Second, retry.Permanent(errBroken)),
		&result.PanicError{Value: 1},
		result.ErrLate,
	} {
		_, again := retry.Policy{}.Delay(1, err)
		assert.False(t, again, "%v", err)
	}
}

func TestMarksKeepTheError(t *testing.T) {
	for _, err := range []error{retry.Permanent(errBroken), retry.After(time.Second, errBroken)} {
		require.ErrorIs(t, err, errBroken)
		require.EqualError(t, err, "broken")
	}
	require.NoError(t, retry.Permanent(nil))
	require.NoError(t, retry.After(time.Second, nil))
}

func TestErrorNamesItsOwnDelay(t *testing.T) {
	for named, want := range map[time.Duration]time.Duration{time.Hour: time.Hour, 0: 0, -time.Second: 0} {
		err := fmt.Errorf("wrapped: %w", retry.After(named, errBroken))
		delay, again := retry.Policy{}.Delay(2, err)
		assert.True(t, again)
		assert.Equal(t, want, delay)
		_, again = retry.Policy{}.Delay(3, err)
		assert.False(t, again)
	}
}

func TestBadPolicyIsNamed(t *testing.T) {
	for field, policies := range map[string][]retry.Policy{
		"Attempts":     {{Attempts: -1}},
		"InitialDelay": {{InitialDelay: -1}, {InitialDelay: math.MaxInt64}},
		"MaxDelay":     {{MaxDelay: -1}, {MaxDelay: year + 1}, {InitialDelay: 2, MaxDelay: 1}},
		"Multiplier":   {{Multiplier: 0.5}, {Multiplier: -2}, {Multiplier: 1.0000001}, {Multiplier: math.NaN()}, {Multiplier: math.Inf(1)}},
		"Jitter":       {{Jitter: 1.5}, {Jitter: -0.5}, {Jitter: math.NaN()}},
	} {
		for _, policy := range policies {
			require.ErrorContains(t, policy.Validate(), "retry: "+field)
			_, again := policy.Delay(1, errBroken)
			assert.False(t, again)
			_, err := executor.ResolveOptions(executor.WithRetry(policy))
			require.ErrorContains(t, err, field)
		}
	}
}

func TestJSON(t *testing.T) {
	for text, policy := range map[string]retry.Policy{
		`{}`: {},
		`{"attempts":5,"initial_delay":1000,"max_delay":2000,"multiplier":1.5,"jitter":-1}`: {
			Attempts: 5, InitialDelay: 1000, MaxDelay: 2000, Multiplier: 1.5, Jitter: retry.NoJitter,
		},
	} {
		encoded, err := json.Marshal(policy)
		require.NoError(t, err)
		assert.JSONEq(t, text, string(encoded))
		var decoded retry.Policy
		require.NoError(t, json.Unmarshal(encoded, &decoded))
		assert.Equal(t, policy, decoded)
	}
}
