package executor_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

func newTask(t *testing.T, fn job, opts ...executor.Option) *executor.Task {
	t.Helper()
	task, err := executor.NewTask(fn, opts...)
	require.NoError(t, err)
	return task
}

func TestTaskGoesThroughItsLifeCycle(t *testing.T) {
	bubble(t, config{Workers: 1}, func(t *testing.T, r *rig) {
		start := time.Now()
		var id uint64
		task := newTask(t, func(ctx context.Context) error {
			id = infoOf(ctx).TaskID
			time.Sleep(time.Minute)
			return errBoom
		}, executor.WithName("report"))
		assert.Equal(t, "report", task.Options().Name)
		assert.Equal(t, result.Created, task.Status())
		assert.Zero(t, task.Sequence())

		r.post(takes(time.Second))
		require.NoError(t, r.Enqueue(t.Context(), task))
		assert.Equal(t, result.Queued, task.Status())
		assert.Zero(t, task.StartedAt())
		assert.Zero(t, task.Duration())

		time.Sleep(3 * time.Second)
		assert.Equal(t, result.Running, task.Status())
		assert.Equal(t, result.OutcomeNone, task.Outcome())
		assert.Equal(t, 2*time.Second, task.Duration())
		assert.Zero(t, task.FinishedAt())
		require.NoError(t, task.Err())

		require.ErrorIs(t, task.Wait(t.Context()), errBoom)
		require.ErrorIs(t, task.Err(), errBoom)
		assert.Equal(t, result.OutcomeFailure, task.Outcome())
		assert.Equal(t, id, task.ID())
		assert.Equal(t, []time.Duration{0, time.Second, time.Second + time.Minute, time.Minute}, []time.Duration{
			task.CreatedAt().Sub(start), task.StartedAt().Sub(start), task.FinishedAt().Sub(start), task.Duration(),
		})
	})
}

func TestTasksHaveDistinctIDsAndAGrowingSequence(t *testing.T) {
	bubble(t, config{Workers: 2}, func(t *testing.T, r *rig) {
		ids := map[uint64]bool{}
		var sequence []uint64
		for range streamLength {
			task := newTask(t, nothing)
			require.NoError(t, r.Enqueue(t.Context(), task))
			ids[task.ID()], sequence = true, append(sequence, task.Sequence())
		}
		assert.Len(t, ids, streamLength)
		assert.IsIncreasing(t, sequence)
	})
}

func TestTaskRunDirectlyEndsAsOnAnExecutor(t *testing.T) {
	type run struct {
		fn     job
		opt    executor.Option
		status result.Status
		err    error
	}
	each(t, map[string]run{
		"returns":   {fn: nothing, status: result.Completed},
		"panics":    {fn: panics, status: result.Failed, err: errBoom},
		"times out": {untilCancelled, executor.WithTimeout(time.Second), result.TimedOut, context.DeadlineExceeded},
		"cancelled": {fails, executor.WithCancellation(ended(errCause)), result.Cancelled, errCause},
		"retried":   {fn: failsUntil(3), opt: executor.WithRetry(retries{3, time.Second}), status: result.Completed},
		"dedicated": {fn: takes(time.Second), opt: executor.Dedicated(), status: result.Completed},
	}, func(t *testing.T, c run) {
		synctest.Test(t, func(t *testing.T) {
			task := newTask(t, c.fn, c.opt)
			require.ErrorIs(t, task.Run(t.Context()), c.err)
			assert.Equal(t, c.status, task.Status())
		})
	})
}

func TestTaskRunsOnce(t *testing.T) {
	r := newRig(t, config{})
	var runs, refusals list[error]
	task := newTask(t, runs.adds(nil))
	var users sync.WaitGroup
	for range 2 {
		users.Go(func() { refusals.Add(task.Run(t.Context())) })
		users.Go(func() { refusals.Add(r.Enqueue(t.Context(), task)) })
	}
	users.Wait()
	require.NoError(t, task.Wait(t.Context()))
	assert.Len(t, runs.All(), 1)
	assert.Equal(t, 3, strings.Count(errors.Join(refusals.All()...).Error(), "run or submitted before"))
}

func TestHandleIdentifiesTimesAndCancelsItsTask(t *testing.T) {
	bubble(t, config{Workers: 1}, func(t *testing.T, r *rig) {
		start := time.Now()
		r.post(takes(time.Second))
		var id uint64
		h := r.start(func(ctx context.Context) error {
			id = infoOf(ctx).TaskID
			return untilCancelled(ctx)
		})
		time.AfterFunc(time.Minute, h.Cancel)
		require.ErrorIs(t, errOf(t.Context(), h.Future()), context.Canceled)
		assert.Equal(t, id, h.ID())
		assert.Equal(t, []time.Duration{0, time.Second, time.Minute, time.Minute - time.Second}, []time.Duration{
			h.SubmittedAt().Sub(start), h.StartedAt().Sub(start), h.FinishedAt().Sub(start), h.Duration(),
		})

		done := r.start(nothing)
		<-done.Done()
		done.Cancel()
		assert.NoError(t, errOf(t.Context(), done))
	})
}
