package periodic_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/internal/bubble"
	"github.com/heddle/heddle/periodic"
)

func TestWhenRunsStart(t *testing.T) {
	type options = []periodic.Option
	every := periodic.Every(2 * second)
	for name, c := range map[string]struct {
		schedule periodic.Schedule
		opts     options
		takes    time.Duration
		starts   []float64
		skips    uint64
	}{
		"fixed rate does not drift": {every, nil, 1500 * time.Millisecond, []float64{2, 4, 6, 8, 10}, 0},
		"fixed delay":               {periodic.FixedDelay(2 * second), nil, second, []float64{2, 5, 8}, 0},
		"once":                      {periodic.After(3 * second), nil, second, []float64{3}, 0},
		"once with no delay":        {periodic.After(0), nil, second, []float64{0}, 0},
		"cron":                      {periodic.Cron("*/4 * * * * *"), nil, second, []float64{4, 8}, 0},
		"immediate":                 {every, options{periodic.Immediate()}, second, []float64{0, 2, 4, 6, 8, 10}, 0},
		"immediate with a delay":    {periodic.FixedDelay(second), options{periodic.Immediate()}, 3 * second, []float64{0, 4, 8}, 0},
		"overlap is skipped":        {every, nil, 5 * second, []float64{2, 8}, 3},
		"overlap is queued":         {every, options{periodic.WithOverlap(periodic.QueueOverlap)}, 5 * second, []float64{2, 7}, 2},
		"overlap is allowed":        {every, options{periodic.WithOverlap(periodic.AllowOverlap)}, 5 * second, []float64{2, 4, 6, 8, 10}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, ex *bubble.Executor) {
				job := start(t, ex, c.schedule, lasting(ex, c.takes), c.opts...)
				synctest.Sleep(10500 * time.Millisecond)
				assert.Equal(t, bubble.Seconds(c.starts...), ex.Times.All())
				assert.Equal(t, [4]uint64{uint64(len(c.starts)), c.skips}, counts(job))
			})
		})
	}
}

// noteTicks returns a function that notes the tick of each run, counted from now.
func noteTicks(ticks *bubble.Log[time.Duration], next func(context.Context) error) func(context.Context) error {
	origin := time.Now()
	return func(ctx context.Context) error {
		tick, _ := periodic.Tick(ctx)
		ticks.Add(tick.Sub(origin))
		return next(ctx)
	}
}

func TestStallOfTenPeriods(t *testing.T) {
	for _, schedule := range []periodic.Schedule{periodic.Every(second), periodic.Cron("* * * * * *")} {
		for _, c := range []struct {
			opts          []periodic.Option
			ticks, starts []float64
		}{
			{nil, []float64{10, 11, 12}, []float64{10.5, 11, 12}},
			{[]periodic.Option{periodic.WithMissed(periodic.SkipMissed)}, []float64{11, 12}, []float64{11, 12}},
			{
				[]periodic.Option{periodic.WithMissed(periodic.RunAllMissed)},
				[]float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12},
				[]float64{10.5, 10.5, 10.5, 10.5, 10.5, 10.5, 10.5, 10.5, 10.5, 10.5, 11, 12},
			},
		} {
			inBubble(t, func(t *testing.T, ex *bubble.Executor) {
				var ticks bubble.Log[time.Duration]
				job := start(t, ex, schedule, noteTicks(&ticks, ex.Mark), c.opts...)
				job.FireIn(10500 * time.Millisecond)
				synctest.Sleep(12 * second)
				assert.Equal(t, bubble.Seconds(c.ticks...), ticks.All(), schedule)
				assert.Equal(t, bubble.Seconds(c.starts...), ex.Times.All(), schedule)
				assert.EqualValues(t, 12-len(c.ticks), job.Stats().Skips, schedule)
			})
		}
	}
}

func TestQueueOverlapWithRunAllMissedLosesNoTick(t *testing.T) {
	inBubble(t, func(t *testing.T, ex *bubble.Executor) {
		var ticks bubble.Log[time.Duration]
		job := start(t, ex, periodic.Every(second), noteTicks(&ticks, lasting(ex, 3*second)),
			periodic.WithOverlap(periodic.QueueOverlap), periodic.WithMissed(periodic.RunAllMissed))
		synctest.Sleep(11 * second)
		assert.Equal(t, bubble.Seconds(1, 2, 3, 4), ticks.All())
		assert.Equal(t, [4]uint64{4}, counts(job))
	})
}

func TestTimerThatFiresEarlyRunsNothing(t *testing.T) {
	inBubble(t, func(t *testing.T, ex *bubble.Executor) {
		start(t, ex, periodic.Cron("* * * * *"), ex.Mark).FireIn(second)
		synctest.Sleep(time.Minute)
		assert.Equal(t, bubble.Seconds(60), ex.Times.All())
	})
}

func TestJitterSpreadsRunsAndDoesNotAddUp(t *testing.T) {
	for _, jitter := range []time.Duration{second / 2, time.Hour} {
		inBubble(t, func(t *testing.T, ex *bubble.Executor) {
			var ticks bubble.Log[time.Duration]
			start(t, ex, periodic.Every(second), noteTicks(&ticks, ex.Mark), periodic.WithJitter(jitter))
			synctest.Sleep(201*second - 1)
			starts, delays := ex.Times.All(), map[time.Duration]bool{}
			require.Len(t, starts, 200)
			for i, tick := range ticks.All() {
				assert.Equal(t, time.Duration(i+1)*second, tick)
				assert.GreaterOrEqual(t, starts[i], tick)
				assert.Less(t, starts[i], tick+min(jitter, second))
				delays[starts[i]-tick] = true
			}
			assert.Greater(t, len(delays), 190)
		})
	}
}

func TestRunNow(t *testing.T) {
	for name, c := range map[string]struct {
		schedule periodic.Schedule
		starts   []float64
	}{
		"leaves the rate alone":     {periodic.Every(10 * second), []float64{1, 3, 10}},
		"restarts a fixed delay":    {periodic.FixedDelay(10 * second), []float64{1, 3, 15}},
		"brings a single run ahead": {periodic.After(10 * second), []float64{1}},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, ex *bubble.Executor) {
				job := start(t, ex, c.schedule, lasting(ex, 2*second))
				synctest.Sleep(second)
				for range 5 {
					require.NoError(t, job.RunNow())
				}
				synctest.Sleep(18 * second)
				assert.Equal(t, bubble.Seconds(c.starts...), ex.Times.All())
			})
		})
	}
}

func TestAlignedJobsAgreeOnTicks(t *testing.T) {
	inBubble(t, func(t *testing.T, ex *bubble.Executor) {
		var ticks bubble.Log[time.Duration]
		fn := noteTicks(&ticks, ex.Mark)
		for range 2 {
			synctest.Sleep(7 * second)
			start(t, ex, periodic.Every(time.Minute).Aligned(), fn)
		}
		synctest.Sleep(2 * time.Minute)
		assert.Equal(t, bubble.Seconds(60, 60, 120, 120), ticks.All())
	})
	_, ok := periodic.Tick(t.Context())
	assert.False(t, ok)
}
