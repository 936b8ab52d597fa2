package executor_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

// Tasks with no options that come close together take a faster path than the
// rest. On a bubble's clock, any tasks in a row are close together.

const streamLength = 500

func (r *rig) stream(fn job) {
	for range streamLength {
		r.post(fn)
	}
}

func TestStreamKeepsItsOrderOnOneWorker(t *testing.T) {
	bubble(t, config{Workers: 1, QueueCapacity: 100}, func(t *testing.T, r *rig) {
		var order list[int]
		for i := range streamLength {
			if i%3 == 0 {
				r.submit(t.Context(), order.adds(i))
			} else {
				r.post(order.adds(i))
			}
		}
		r.idle()
		assert.Len(t, order.All(), streamLength)
		assert.IsIncreasing(t, order.All())
	})
}

func TestStreamPassesOverCancelledTasksAndKeepsOthersInPlace(t *testing.T) {
	bubble(t, config{Workers: 1}, func(t *testing.T, r *rig) {
		var order list[int]
		r.Pause()
		for i := range streamLength {
			switch i % 100 {
			case 50:
				r.post(order.adds(i), executor.WithAffinity(1))
			case 70, 71:
				r.start(r.never()).Cancel()
			default:
				r.post(order.adds(i))
			}
		}
		r.Resume()
		assert.EqualValues(t, streamLength*98/100, r.idle().Completed)
		assert.IsIncreasing(t, order.All())
	})
}

func TestStreamGivesEachEnding(t *testing.T) {
	bubble(t, config{Workers: 2}, func(t *testing.T, r *rig) {
		for i := range streamLength {
			r.post([]job{nothing, nothing, fails, panics, exits}[i%5])
		}
		assert.EqualValues(t, streamLength*3/5, r.idle().Failed)
		assert.Len(t, r.reports.All(), streamLength*3/5)
	})
}

func TestLongTaskInAStreamStrandsNoOther(t *testing.T) {
	configs := withEachPlugin(config{Workers: 2})
	delete(configs, "no_stealing")
	each(t, configs, func(t *testing.T, c config) {
		bubble(t, c, func(t *testing.T, r *rig) {
			wait, _ := r.gate()
			r.Pause()
			r.stream(nothing)
			r.post(wait)
			r.stream(nothing)
			r.Resume()
			synctest.Wait()
			assert.EqualValues(t, 2*streamLength, r.Stats().Completed)
		})
	})
}

// deed is what one task of a stream does, and how many have completed when all is still.
type deed struct {
	do        func(context.Context, *rig) error
	completed int
}

func deedsAfter(count int) map[string]deed {
	return map[string]deed{
		"Pause": {func(_ context.Context, r *rig) error { r.Pause(); return nil }, count},
		"Clear": {func(_ context.Context, r *rig) error { r.Clear(); return nil }, count},
		"urgent task": {func(ctx context.Context, r *rig) error {
			return r.Post(ctx, func(context.Context) error { r.Pause(); return nil }, executor.WithPriority(executor.High))
		}, count + 1},
	}
}

// at returns a job that does the deed at its nth call.
func (d deed) at(n int32, r *rig) job {
	var started atomic.Int32
	return func(ctx context.Context) error {
		if started.Add(1) == n {
			return d.do(ctx, r)
		}
		return nil
	}
}

func TestStreamHeedsWhatATaskInItDoes(t *testing.T) {
	const at = streamLength / 2
	eachBubble(t, config{Workers: 1}, deedsAfter(at), func(t *testing.T, r *rig, d deed) {
		r.Pause()
		r.stream(d.at(at, r))
		r.Resume()
		synctest.Wait()
		assert.EqualValues(t, d.completed, r.Stats().Completed)
	})
}

func TestStreamStopsAtTheCapacityAndAtShutdown(t *testing.T) {
	bubble(t, config{Workers: 1, QueueCapacity: streamLength, WhenFull: executor.Reject}, func(t *testing.T, r *rig) {
		release := r.hold()
		r.stream(nothing)
		require.ErrorIs(t, r.Post(t.Context(), r.never()), result.ErrQueueFull)
		r.Clear()
		for range 100 {
			r.post(nothing)
		}
		r.beginShutdown()
		require.ErrorIs(t, r.Post(t.Context(), r.never()), result.ErrShutdown)
		release()
	})
}

func TestPostAllSaysWhatIsLeft(t *testing.T) {
	bubble(t, config{Workers: 1, QueueCapacity: 2, WhenFull: executor.Reject}, func(t *testing.T, r *rig) {
		var flags list[uint32]
		note := func(add uint32) job {
			return func(ctx context.Context) error { return flags.adds(infoOf(ctx).Flags + add)(ctx) }
		}
		batch, release := []job{note(1), note(2), note(3)}, r.hold()
		accepted, err := r.PostAll(t.Context(), batch, executor.WithFlags(10))
		require.ErrorIs(t, err, result.ErrQueueFull)
		require.Equal(t, 2, accepted)
		release()
		r.idle()
		accepted, err = r.PostAll(t.Context(), batch[accepted:])
		require.NoError(t, err)
		assert.Equal(t, 1, accepted)
		r.idle()
		assert.Equal(t, []uint32{11, 12, 3}, flags.All())
	})
}

func TestPostAllWithANilFunctionPostsNone(t *testing.T) {
	r := newRig(t, config{})
	accepted, err := r.PostAll(t.Context(), []job{r.never(), nil})
	require.ErrorContains(t, err, "fns[1] is nil")
	assert.Zero(t, accepted)
	_, err = r.PostAll(t.Context(), nil)
	assert.NoError(t, err)
}
