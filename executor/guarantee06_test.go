package executor_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

// fill occupies every worker and then every place in the queues.
func (r *rig) fill() (release func()) {
	release = r.holdAll()
	for range r.Workers() * r.Config().QueueCapacity {
		r.post(nothing)
	}
	return release
}

func TestGuarantee06Backpressure_QueuesAreBoundedByDefault(t *testing.T) {
	eachBubble(t, config{Workers: 2, WhenFull: executor.Reject}, allWays, func(t *testing.T, r *rig, submit way) {
		r.fill()
		err := submit(t.Context(), r, r.never()).wait(t.Context())
		require.ErrorIs(t, err, result.ErrRejected)
		require.ErrorIs(t, err, result.ErrQueueFull)
		assert.Equal(t, 2*executor.DefaultQueueCapacity, r.Pending())
	})
}

func TestGuarantee06Backpressure_UnboundedLiftsTheLimit(t *testing.T) {
	bubble(t, config{Workers: 1, QueueCapacity: executor.Unbounded, WhenFull: executor.Reject}, func(t *testing.T, r *rig) {
		r.hold()
		for range 5_000 {
			r.post(nothing)
		}
		assert.Equal(t, 5_000, r.Pending())
	})
}

func TestGuarantee06Backpressure_RefusedOnlyWhenNoQueueHasRoom(t *testing.T) {
	configs := withEachPlugin(config{Workers: 11, QueueCapacity: 3, WhenFull: executor.Reject})
	configs["always the first"] = config{Workers: 11, QueueCapacity: 3, WhenFull: executor.Reject, Policy: byFlags}
	each(t, configs, func(t *testing.T, c config) {
		bubble(t, c, func(t *testing.T, r *rig) {
			for range 2 {
				r.Pause()
				for range 33 {
					r.post(nothing)
				}
				require.ErrorIs(t, r.Post(t.Context(), r.never()), result.ErrQueueFull)
				r.Resume()
				r.idle()
			}
		})
	})
}

func TestGuarantee06Backpressure_BlockedSubmissionEnds(t *testing.T) {
	type stop func(t *testing.T, r *rig) (context.Context, executor.Option, error)
	stops := map[string]stop{
		"with its context": func(t *testing.T, _ *rig) (context.Context, executor.Option, error) {
			return within(t, time.Second), executor.Option{}, context.DeadlineExceeded
		},
		"with its deadline": func(t *testing.T, _ *rig) (context.Context, executor.Option, error) {
			return t.Context(), executor.WithDeadline(time.Now().Add(time.Second)), context.DeadlineExceeded
		},
		"with a further context": func(t *testing.T, _ *rig) (context.Context, executor.Option, error) {
			return t.Context(), executor.WithCancellation(within(t, time.Second)), context.DeadlineExceeded
		},
		"with shutdown": func(t *testing.T, r *rig) (context.Context, executor.Option, error) {
			time.AfterFunc(time.Second, func() { assert.NoError(t, r.Shutdown(context.Background())) })
			return t.Context(), executor.Option{}, result.ErrShutdown
		},
	}
	each(t, allWays, func(t *testing.T, submit way) {
		each(t, map[string]string{"on a queue": "", "on a key": "k"}, func(t *testing.T, key string) {
			eachBubble(t, config{Workers: 1, QueueCapacity: 1}, stops, func(t *testing.T, r *rig, stop stop) {
				r.hold(executor.WithKey(key))
				r.post(nothing, executor.WithKey(key))
				ctx, opt, want := stop(t, r)
				assert.Equal(t, time.Second, elapsed(func() {
					err := submit(ctx, r, r.never(), opt, executor.WithKey(key)).wait(t.Context())
					require.ErrorIs(t, err, want)
					assert.NotContains(t, err.Error(), "\n")
				}))
			})
		})
	})
}

func TestGuarantee06Backpressure_RoomGoesToTheEarliestSubmitter(t *testing.T) {
	underEachPlugin(t, config{Workers: 1, QueueCapacity: 1}, func(t *testing.T, r *rig) {
		release := r.fill()
		var order list[int]
		for i := range 8 {
			aside(func() error { return r.Post(t.Context(), order.adds(i), executor.WithAffinity(i%2)) })
		}
		assert.Equal(t, 8, r.Stats().Blocked)
		release()
		r.run(order.adds(8))
		assert.Equal(t, []int{0, 1, 2, 3, 4, 5, 6, 7, 8}, order.All())
	})
}

func TestGuarantee06Backpressure_SubmitterThatCannotUseRoomKeepsNobodyOut(t *testing.T) {
	bubble(t, config{Workers: 2, QueueCapacity: 1}, func(t *testing.T, r *rig) {
		first, second := executor.WithAffinity(1), executor.WithAffinity(2)
		releaseFirst, releaseSecond := r.hold(first), r.hold(second)
		r.post(nothing, first)
		r.post(nothing, second)
		pinned := aside(func() error { return r.Post(t.Context(), nothing, first) })
		free := aside(func() error { return r.Post(t.Context(), nothing) })
		releaseSecond()
		require.NoError(t, <-free)
		assert.Empty(t, pinned)
		releaseFirst()
		require.NoError(t, <-pinned)
	})
}

func TestGuarantee06Backpressure_CallerRunsBlocksForAPinnedOrKeyedTask(t *testing.T) {
	opts := map[string]executor.Option{"pinned": executor.WithAffinity(1), "keyed": executor.WithKey("k")}
	eachBubble(t, config{Workers: 1, QueueCapacity: 1, WhenFull: executor.CallerRuns}, opts, func(t *testing.T, r *rig, opt executor.Option) {
		time.AfterFunc(time.Second, r.fill())
		var workers list[int]
		note := func(ctx context.Context) error { return workers.adds(infoOf(ctx).WorkerID)(ctx) }
		r.post(note)
		assert.Equal(t, []int{0}, workers.All())
		assert.Equal(t, time.Second, elapsed(func() { r.post(note, opt) }))
		r.idle()
		assert.Equal(t, []int{0, 1}, workers.All())
	})
}

func TestGuarantee06Backpressure_TaskThatRetriesTakesNoRoom(t *testing.T) {
	bubble(t, config{Workers: 1, QueueCapacity: 1, WhenFull: executor.Reject}, func(t *testing.T, r *rig) {
		for range 3 {
			r.post(failsUntil(2), executor.WithRetry(retries{2, time.Second}))
			synctest.Wait()
		}
		release := r.hold()
		time.Sleep(time.Minute)
		r.post(nothing)
		assert.Equal(t, 4, r.Pending())
		release()
		assert.EqualValues(t, 5, r.idle().Completed)
	})
}
