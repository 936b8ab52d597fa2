package periodic_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/internal/bubble"
	"github.com/heddle/heddle/periodic"
	"github.com/heddle/heddle/retry"
)

// eachEnding runs test with each way to end a job. end returns when the job is done.
func eachEnding(t *testing.T, test func(t *testing.T, ex *bubble.Executor, tie periodic.Option, end func(*periodic.Job))) {
	t.Helper()
	for _, way := range []string{"Stop", "Shutdown", "cancellation"} {
		t.Run(way, func(t *testing.T) {
			bubble.Run(t, executor.Config{Workers: 1, QueueCapacity: 1}, func(t *testing.T, ex *bubble.Executor) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				test(t, ex, periodic.WithTaskOptions(executor.WithCancellation(ctx)), func(job *periodic.Job) {
					switch way {
					case "Stop":
						require.NoError(t, job.Stop(t.Context()))
					case "Shutdown":
						require.NoError(t, ex.Shutdown(t.Context()))
					default:
						cancel()
					}
					<-job.Done()
					require.ErrorIs(t, job.RunNow(), periodic.ErrStopped)
					require.NoError(t, job.Stop(t.Context()))
					assert.Zero(t, job.Next())
					assert.True(t, job.Stats().Ended)
				})
			})
		})
	}
}

func TestEndBetweenRuns(t *testing.T) {
	eachEnding(t, func(t *testing.T, ex *bubble.Executor, tie periodic.Option, end func(*periodic.Job)) {
		job := start(t, ex, periodic.Every(2*second), ex.Mark, tie, periodic.WithTaskOptions(executor.AllowAfterStop()))
		synctest.Sleep(3 * second)
		end(job)
		assert.Equal(t, 3*second, ex.Elapsed())
		synctest.Sleep(time.Minute)
		assert.Equal(t, bubble.Seconds(2), ex.Times.All())
		assert.Empty(t, ex.Errors.All())
	})
}

func TestEndDuringARunWaitsForItAndDropsWhatIsOwed(t *testing.T) {
	eachEnding(t, func(t *testing.T, ex *bubble.Executor, tie periodic.Option, end func(*periodic.Job)) {
		job := start(t, ex, periodic.Every(2*second), lasting(ex, 5*second), tie, periodic.WithOverlap(periodic.QueueOverlap))
		synctest.Sleep(5 * second)
		end(job)
		assert.Equal(t, 7*second, ex.Elapsed())
		assert.Equal(t, [4]uint64{1, 1}, counts(job))
		assert.Empty(t, ex.Errors.All())
	})
}

func TestEndWhileWaitingForRoom(t *testing.T) {
	eachEnding(t, func(t *testing.T, ex *bubble.Executor, tie periodic.Option, end func(*periodic.Job)) {
		fill(t, ex, time.Minute)
		job := start(t, ex, periodic.Every(second), ex.Mark, tie)
		synctest.Sleep(second)
		end(job)
		synctest.Sleep(time.Hour)
		assert.Equal(t, [4]uint64{0, 1}, counts(job))
		assert.Empty(t, ex.Times.All())
		assert.Empty(t, ex.Errors.All())
	})
}

func TestEndBetweenAttemptsIsPromptAndReportsTheFailure(t *testing.T) {
	eachEnding(t, func(t *testing.T, ex *bubble.Executor, tie periodic.Option, end func(*periodic.Job)) {
		job := start(t, ex, periodic.After(second), failing(ex), tie, periodic.WithTaskOptions(retrying(retry.Forever, time.Hour)))
		synctest.Sleep(2 * second)
		end(job)
		assert.Equal(t, 2*second, ex.Elapsed())
		assert.Equal(t, [4]uint64{1, 0, 1}, counts(job))
		require.Len(t, ex.Errors.All(), 1)
		assert.ErrorIs(t, ex.Errors.All()[0], errBroken)
	})
}

func TestEndDuringAnAttemptMakesItTheLast(t *testing.T) {
	eachEnding(t, func(t *testing.T, ex *bubble.Executor, tie periodic.Option, end func(*periodic.Job)) {
		job := start(t, ex, periodic.After(0), func(context.Context) error {
			time.Sleep(2 * second)
			return errBroken
		}, tie, periodic.WithTaskOptions(retrying(retry.Forever, time.Hour)))
		synctest.Sleep(second)
		end(job)
		assert.Equal(t, 2*second, ex.Elapsed())
		assert.ErrorIs(t, job.Stats().LastErr, errBroken)
	})
}

func TestStopDropsAQueuedRunQuietly(t *testing.T) {
	inBubble(t, func(t *testing.T, ex *bubble.Executor) {
		ex.Pause()
		job := start(t, ex, periodic.Every(second), ex.Mark)
		synctest.Sleep(second)
		require.NoError(t, job.Stop(t.Context()))
		assert.True(t, isDone(job))
		require.NoError(t, ex.Shutdown(t.Context()))
		assert.Empty(t, ex.Times.All())
		assert.Empty(t, ex.Errors.All())
		assert.Equal(t, [4]uint64{0, 1}, counts(job))
		assert.EqualValues(t, 1, ex.Stats().Cancelled)
	})
}

func TestStopCancelsTheRunWhenItsContextEnds(t *testing.T) {
	inBubble(t, func(t *testing.T, ex *bubble.Executor) {
		job := start(t, ex, periodic.After(0), untilCancelled)
		synctest.Sleep(0)
		ctx, cancel := context.WithTimeout(t.Context(), second)
		defer cancel()
		require.ErrorIs(t, job.Stop(ctx), context.DeadlineExceeded)
		<-job.Done()
		assert.Equal(t, second, ex.Elapsed())
		assert.Equal(t, [4]uint64{1}, counts(job))
	})
}

func TestDeadlineEndsTheJob(t *testing.T) {
	inBubble(t, func(t *testing.T, ex *bubble.Executor) {
		job := start(t, ex, periodic.Every(2*second), ex.Mark, periodic.WithTaskOptions(executor.WithDeadline(time.Now().Add(5*second))))
		<-job.Done()
		assert.Equal(t, 5*second, ex.Elapsed())
		assert.Equal(t, [4]uint64{2}, counts(job))
	})
}

func TestStopFromTheJobsOwnRun(t *testing.T) {
	for _, place := range []string{"run", "run with another context", "child", "OnError", "OnDone"} {
		t.Run(place, func(t *testing.T) {
			var started atomic.Pointer[periodic.Job] // fake time orders nothing for the race detector
			var answers bubble.Log[error]
			stopIn := func(ctx context.Context, here string) {
				if here == place {
					answers.Add(started.Load().Stop(ctx))
				}
			}
			config := executor.Config{Workers: 1, OnError: func(ctx context.Context, _ error) { stopIn(ctx, "OnError") }}
			bubble.Run(t, config, func(t *testing.T, ex *bubble.Executor) {
				onDone := executor.OnDone(func(error) { stopIn(context.Background(), "OnDone") })
				job := start(t, ex, periodic.Every(second), func(ctx context.Context) error {
					stopIn(ctx, "run")
					stopIn(context.Background(), "run with another context")
					_, err := executor.Submit(ctx, ex.Executor, func(ctx context.Context) (int, error) {
						stopIn(ctx, "child")
						return 0, errBroken
					}).Get(ctx)
					return err
				}, periodic.WithTaskOptions(executor.WithKey("k"), retrying(2, second/4), onDone))
				started.Store(job)
				synctest.Sleep(time.Minute)

				assert.True(t, isDone(job))
				assert.Equal(t, [4]uint64{1, 0, 1}, counts(job))
				require.Len(t, answers.All(), 1)
				if place == "run with another context" {
					assert.ErrorContains(t, answers.All()[0], "pass the run's context")
				} else {
					assert.NoError(t, answers.All()[0])
				}
			})
		})
	}
}

func TestStopInATaskGivesUpItsPlace(t *testing.T) {
	bubble.Run(t, executor.Config{Workers: 1}, func(t *testing.T, ex *bubble.Executor) {
		released := make(chan struct{})
		job := start(t, ex, periodic.After(0), func(ctx context.Context) error {
			return executor.Blocking(ctx, func(context.Context) error { <-released; return nil })
		})
		synctest.Sleep(0)
		require.NoError(t, ex.Post(t.Context(), job.Stop))
		require.NoError(t, ex.Post(t.Context(), func(context.Context) error { close(released); return nil }))
		require.NoError(t, ex.WaitIdle(t.Context()))
		assert.True(t, isDone(job))
	})
}
