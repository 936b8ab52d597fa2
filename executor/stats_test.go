package executor_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
)

func TestStatsShowWhatEachWorkerIsDoing(t *testing.T) {
	bubble(t, config{Workers: 3, QueueCapacity: 2}, func(t *testing.T, r *rig) {
		second := executor.WithAffinity(2)
		r.run(nothing, executor.WithAffinity(3))
		release := r.hold(second, executor.WithName("export"), executor.WithKey("k"))
		r.post(nothing, second)
		r.post(nothing, second)
		r.post(nothing, executor.WithKey("k"))
		blocked := aside(func() error { return r.Post(t.Context(), nothing, second) })

		s := r.Stats()
		assert.Equal(t, []int{3, 2, 1}, []int{s.Workers, s.IdleWorkers, s.BusyWorkers})
		assert.Equal(t, []int{3, 1, 1, 1}, []int{s.Pending, s.Active, s.Blocked, s.Keys})
		assert.EqualValues(t, 5, s.Submitted)
		assert.Equal(t, 3, r.Pending())
		assert.Equal(t, executor.WorkerStats{ID: 1}, s.PerWorker[0])
		busy := s.PerWorker[1]
		assert.Equal(t, []any{2, true, "export", 2}, []any{busy.ID, busy.Busy, busy.Running, busy.Pending})
		assert.EqualValues(t, 1, s.PerWorker[2].Completed)

		release()
		require.NoError(t, <-blocked)
		s = r.idle()
		assert.Equal(t, 3, s.IdleWorkers)
		assert.Empty(t, s.PerWorker[1].Running)
	})
}

func TestStatsCountWakeUpsParksAndRetries(t *testing.T) {
	bubble(t, config{Workers: 1}, func(t *testing.T, r *rig) {
		r.run(failsUntil(3), executor.WithRetry(retries{3, time.Second}))
		s := r.idle()
		assert.Equal(t, []uint64{1, 1, 2, 3, 3}, []uint64{s.Submitted, s.Completed, s.Retries, s.WakeUps, s.Parks})
		assert.Equal(t, s.Counts, s.PerWorker[0].Counts)
	})
}

func TestStatsSummariseQueueWaitAndRunTime(t *testing.T) {
	const ms = time.Millisecond
	bubble(t, config{Workers: 1}, func(t *testing.T, r *rig) {
		r.Pause()
		for i := range time.Duration(100) {
			r.start(takes((i + 1) * ms))
		}
		r.Resume()
		s := r.idle()
		// Task n runs for n ms, and has waited for n(n-1)/2.
		for _, c := range []struct{ want, got executor.Durations }{
			{executor.Durations{Total: 5050 * ms, Max: 100 * ms, P50: 50 * ms, P90: 90 * ms, P99: 99 * ms}, s.RunTime},
			{executor.Durations{Total: 166650 * ms, Max: 4950 * ms, P50: 1225 * ms, P90: 4005 * ms, P99: 4851 * ms}, s.QueueWait},
		} {
			assert.Equal(t, []time.Duration{c.want.Total, c.want.Total / 100, c.want.Max}, []time.Duration{c.got.Total, c.got.Mean, c.got.Max})
			assert.InEpsilonSlice(t, []time.Duration{c.want.P50, c.want.P90, c.want.P99}, []time.Duration{c.got.P50, c.got.P90, c.got.P99}, 0.13)
		}
		assert.Equal(t, s.Counts, s.PerWorker[0].Counts)
	})
}

func TestStatsEstimateTheTimesOfAStream(t *testing.T) {
	const count, length = 4 * streamLength, time.Millisecond
	bubble(t, config{Workers: 1, QueueCapacity: executor.Unbounded}, func(t *testing.T, r *rig) {
		for range 4 {
			r.stream(takes(length))
		}
		s := r.idle()
		assert.Equal(t, count*length, s.RunTime.Total)
		assert.InEpsilon(t, count/2*length, s.QueueWait.Mean, 0.15)
	})
}

// A monitor takes a counter that falls for one that was reset.
func TestSubmittedNeverFallsWhileTasksMoveBetweenQueues(t *testing.T) {
	const count = 2_000
	r := newRig(t, config{Workers: 2, QueueCapacity: count})
	r.Pause()
	for range count {
		r.post(nothing, executor.WithKey("k"))
	}
	require.EqualValues(t, count, r.Stats().Submitted)
	r.Resume()
	for !r.Idle() {
		require.EqualValues(t, count, r.Stats().Submitted)
	}
}

func TestWaitIdleEndsWithItsContextAndLeavesTheExecutorOpen(t *testing.T) {
	bubble(t, config{}, func(t *testing.T, r *rig) {
		r.post(func(ctx context.Context) error {
			time.Sleep(time.Minute)
			return r.Post(ctx, takes(time.Minute))
		})
		assert.Equal(t, 2*time.Minute, elapsed(func() {
			require.ErrorIs(t, r.WaitIdle(within(t, time.Second)), context.DeadlineExceeded)
			r.idle()
		}))
		r.run(nothing)
	})
}
