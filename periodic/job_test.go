package periodic_test

import (
	"context"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/internal/bubble"
	"github.com/heddle/heddle/periodic"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/retry"
)

func TestBadInputIsNamed(t *testing.T) {
	inBubble(t, func(t *testing.T, ex *bubble.Executor) {
		for want, schedule := range map[string]periodic.Schedule{
			"period is 0s":      periodic.Every(0),
			"period is -1s":     periodic.Every(-second).Aligned(),
			"delay is 0s":       periodic.FixedDelay(0),
			"delay is -1s":      periodic.After(-second),
			"schedule is empty": {},
			"cannot be aligned": periodic.FixedDelay(second).Aligned(),
			`"61 * * * *"`:      periodic.Cron("61 * * * *"),
			`bad line ""`:       periodic.Cron(""),
			"Mars/Olympus":      periodic.Cron("CRON_TZ=Mars/Olympus * * * * *"),
			"no date matches":   periodic.Cron("0 0 30 2 *"),
			`", * * * * *"`:     periodic.Cron(", * * * * *"),
			"use Every":         periodic.Cron("@every 5s"),
			"too long":          periodic.Cron(strings.Repeat("*", 1<<20)),
		} {
			_, err := periodic.Start(ex.Executor, schedule, ex.Mark)
			require.ErrorContains(t, err, want)
			assert.Zero(t, schedule.Next(time.Now()))
		}
		for want, opt := range map[string]periodic.Option{
			"WithJitter":  periodic.WithJitter(-1),
			"WithOverlap": periodic.WithOverlap(9),
			"WithMissed":  periodic.WithMissed(-1),
			"Immediate":   periodic.Immediate(),
			"WithTimeout": periodic.WithTaskOptions(executor.WithTimeout(-1)),
			"Dedicated":   periodic.WithTaskOptions(executor.Dedicated(), executor.WithKey("k")),
			"deadline":    periodic.WithTaskOptions(executor.WithDeadline(time.Now().Add(-second))),
		} {
			_, err := periodic.Start(ex.Executor, periodic.After(second), ex.Mark, opt)
			require.ErrorContains(t, err, want)
		}
		for _, none := range []*executor.Executor{nil, {}} {
			_, err := periodic.Start(none, periodic.Every(second), nil)
			require.ErrorContains(t, err, "executor is nil")
			require.ErrorContains(t, err, "fn is nil")
		}
		require.NoError(t, ex.Shutdown(t.Context()))
		_, err := periodic.Start(ex.Executor, periodic.Every(second), ex.Mark)
		require.ErrorIs(t, err, result.ErrShutdown)
	})
}

func TestJobSurvivesAndReportsFailures(t *testing.T) {
	for want, fail := range map[string]func(context.Context) error{
		"broken":   func(context.Context) error { return errBroken },
		"panic":    func(context.Context) error { panic("oops") },
		"Goexit":   func(context.Context) error { runtime.Goexit(); return nil },
		"deadline": untilCancelled,
	} {
		inBubble(t, func(t *testing.T, ex *bubble.Executor) {
			var runs atomic.Int32
			job := start(t, ex, periodic.Every(second), func(ctx context.Context) error {
				if runs.Add(1) == 1 {
					return fail(ctx)
				}
				return nil
			}, periodic.WithTaskOptions(executor.WithName("sweep"), executor.WithTimeout(second/2)))
			synctest.Sleep(3 * second)

			stats := job.Stats()
			require.ErrorContains(t, stats.LastErr, want)
			assert.Equal(t, periodic.Stats{
				Name: "sweep", Schedule: "every 1s", Next: time.Now().Add(second), LastRun: time.Now(),
				Runs: 3, Failures: 1, LastErr: stats.LastErr,
			}, stats)
			require.Len(t, ex.Errors.All(), 1)
			assert.Regexp(t, `"sweep".*`+want, ex.Errors.All()[0])
			assert.EqualValues(t, 2, ex.Stats().Completed)
		})
	}
}

func TestRunsHaveTheFunctionsNameAndNoValuesOfTheCancellation(t *testing.T) {
	type key struct{}
	inBubble(t, func(t *testing.T, ex *bubble.Executor) {
		assert.Contains(t, start(t, ex, periodic.Every(time.Hour), untilCancelled).Name(), "untilCancelled")
		var seen bubble.Log[string]
		job := start(t, ex, periodic.Every(second), func(ctx context.Context) error {
			info, _ := executor.Current(ctx)
			seen.Add(info.Name)
			assert.Nil(t, ctx.Value(key{}))
			return nil
		}, periodic.WithTaskOptions(executor.WithCancellation(context.WithValue(t.Context(), key{}, 1))))
		synctest.Sleep(second)
		assert.Equal(t, []string{job.Name()}, seen.All())
	})
}

// fill keeps a worker with a capacity of one full for d.
func fill(t *testing.T, ex *bubble.Executor, d time.Duration, opts ...executor.Option) {
	t.Helper()
	for _, takes := range []time.Duration{d, 0} {
		require.NoError(t, ex.Post(t.Context(), func(context.Context) error { time.Sleep(takes); return nil }, opts...))
		synctest.Sleep(0)
	}
}

func TestFullQueueDelaysThatJobAlone(t *testing.T) {
	for _, full := range []executor.Option{executor.WithAffinity(1), executor.WithKey("k")} {
		bubble.Run(t, executor.Config{Workers: 2, QueueCapacity: 1}, func(t *testing.T, ex *bubble.Executor) {
			fill(t, ex, 4500*time.Millisecond, full)
			delayed := start(t, ex, periodic.Every(second), ex.Mark, periodic.WithTaskOptions(full))
			other := start(t, ex, periodic.Every(second), func(context.Context) error { return nil })
			synctest.Sleep(6 * second)
			assert.Equal(t, bubble.Seconds(4.5, 5, 6), ex.Times.All())
			assert.Equal(t, [4]uint64{3, 3}, counts(delayed))
			assert.Equal(t, [4]uint64{6}, counts(other))
		})
	}
}

func TestRefusalIsCountedAndReported(t *testing.T) {
	bubble.Run(t, executor.Config{Workers: 1, QueueCapacity: 1, WhenFull: executor.Reject}, func(t *testing.T, ex *bubble.Executor) {
		fill(t, ex, 2500*time.Millisecond)
		job := start(t, ex, periodic.FixedDelay(second), ex.Mark)
		synctest.Sleep(3 * second)
		assert.Equal(t, [4]uint64{1, 0, 0, 2}, counts(job))
		require.ErrorIs(t, job.Stats().LastErr, result.ErrQueueFull)
		require.Len(t, ex.Errors.All(), 2)
		require.ErrorIs(t, ex.Errors.All()[0], result.ErrQueueFull)
		assert.ErrorContains(t, ex.Errors.All()[0], job.Name())
	})
}

func TestRunsKeepTheLimitUnderCallerRuns(t *testing.T) {
	bubble.Run(t, executor.Config{Workers: 1, QueueCapacity: 1, WhenFull: executor.CallerRuns}, func(t *testing.T, ex *bubble.Executor) {
		fill(t, ex, 5*second)
		start(t, ex, periodic.After(second), ex.Mark)
		synctest.Sleep(time.Minute)
		assert.Equal(t, bubble.Seconds(5), ex.Times.All())
	})
}

func TestClearedRunIsASkip(t *testing.T) {
	inBubble(t, func(t *testing.T, ex *bubble.Executor) {
		job := start(t, ex, periodic.FixedDelay(second), ex.Mark)
		ex.Pause()
		synctest.Sleep(second)
		assert.Equal(t, 1, ex.Clear())
		ex.Resume()
		synctest.Sleep(second)
		assert.Equal(t, [4]uint64{1, 1}, counts(job))
	})
}

func retrying(attempts int, delay time.Duration) executor.Option {
	return executor.WithRetry(retry.Policy{Attempts: attempts, InitialDelay: delay, Multiplier: 1, Jitter: retry.NoJitter})
}

func TestJobWithKeyAndRetry(t *testing.T) {
	inBubble(t, func(t *testing.T, ex *bubble.Executor) {
		var endings bubble.Log[error]
		key := executor.WithKey("k")
		job := start(t, ex, periodic.Every(10*second), failing(ex), periodic.WithTaskOptions(key, retrying(3, 6*second), executor.OnDone(endings.Add)))
		start(t, ex, periodic.After(11*second), ex.Mark, periodic.WithTaskOptions(key))
		synctest.Sleep(31 * second)
		assert.Equal(t, bubble.Seconds(10, 16, 22, 22, 30), ex.Times.All())
		assert.Equal(t, [4]uint64{2, 1, 1}, counts(job))
		require.Len(t, endings.All(), 1)
		assert.ErrorIs(t, endings.All()[0], errBroken)
	})
}

func TestInlineExecutor(t *testing.T) {
	inBubble(t, func(t *testing.T, ex *bubble.Executor) {
		inline, err := executor.NewInline(executor.Config{})
		require.NoError(t, err)
		_, err = periodic.Start(inline, periodic.FixedDelay(second), lasting(ex, second), periodic.Immediate())
		require.NoError(t, err)
		synctest.Sleep(4500 * time.Millisecond)
		require.NoError(t, inline.Shutdown(t.Context()))
		assert.Equal(t, bubble.Seconds(0, 2, 4), ex.Times.All())
	})
}
