package executor_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/waitstrategy"
)

func TestResizeChangesHowManyRun(t *testing.T) {
	bubble(t, config{Workers: 2}, func(t *testing.T, r *rig) {
		for _, size := range []int{5, 1, 3} {
			var running gauge
			r.Pause()
			for range 15 {
				r.post(running.around(takes(time.Second)))
			}
			require.NoError(t, r.Resize(size))
			r.Resume()
			assert.Len(t, r.idle().PerWorker, size)
			assert.Equal(t, []int{size, size}, []int{running.peak(), r.Config().Workers})
		}
		assert.EqualValues(t, 45, r.Stats().Completed)
	})
}

func TestGrowthServesQueuedTasksAndBlockedSubmitters(t *testing.T) {
	bubble(t, tiny, func(t *testing.T, r *rig) {
		r.fill()
		blocked := aside(func() error { return r.call(t.Context(), nothing) })
		require.NoError(t, r.Resize(2))
		require.NoError(t, <-blocked)
		synctest.Wait()
		assert.EqualValues(t, 2, r.Stats().Completed)
	})
}

func TestShrinkStartsNothingUntilFewEnoughRun(t *testing.T) {
	bubble(t, config{Workers: 3}, func(t *testing.T, r *rig) {
		time.AfterFunc(time.Second, r.hold(executor.WithAffinity(1)))
		time.AfterFunc(time.Minute, r.hold(executor.WithAffinity(2)))
		time.AfterFunc(time.Hour, r.hold(executor.WithAffinity(3)))
		require.NoError(t, r.Resize(1))
		assert.Equal(t, time.Hour, elapsed(func() { r.run(nothing) }))
	})
}

func TestShrinkPlacesPinnedTasksAgainInTheirOrder(t *testing.T) {
	bubble(t, config{Workers: 4, QueueCapacity: 3}, func(t *testing.T, r *rig) {
		var order list[int]
		post := func(i int) error {
			return r.Post(t.Context(), func(ctx context.Context) error {
				assert.Equal(t, 2, infoOf(ctx).WorkerID)
				return order.adds(i)(ctx)
			}, executor.WithAffinity(4))
		}
		r.Pause()
		require.NoError(t, errors.Join(post(0), post(1), post(2)))
		blocked := aside(func() error { return post(3) })
		require.NoError(t, r.Resize(2))
		r.Resume()
		require.NoError(t, <-blocked)
		r.idle()
		assert.ElementsMatch(t, []int{0, 1, 2, 3}, order.All())
		assert.IsIncreasing(t, slices.DeleteFunc(order.All(), func(i int) bool { return i == 3 }))
	})
}

func TestPauseHoldsQueuedTasksButNotWhatARunningOneNeeds(t *testing.T) {
	bubble(t, config{Workers: 2}, func(t *testing.T, r *rig) {
		running := r.start(after(time.Second, func(ctx context.Context) error { return r.call(ctx, nothing) }))
		synctest.Wait()
		r.Pause()
		queued := r.start(nothing)
		r.run(takes(time.Hour), executor.Dedicated())
		assert.Equal(t, []result.Status{result.Completed, result.Queued}, []result.Status{running.Status(), queued.Status()})
		assert.True(t, r.Stats().Paused)
		r.Resume()
		require.NoError(t, errOf(t.Context(), queued))
		assert.False(t, r.Stats().Paused)
	})
}

func TestShutdownDrainsAPausedExecutor(t *testing.T) {
	bubble(t, config{Workers: 1}, func(t *testing.T, r *rig) {
		r.Pause()
		r.post(takes(time.Second))
		r.post(nothing)
		done := r.beginShutdown()
		r.Pause()
		require.NoError(t, <-done)
		assert.EqualValues(t, 2, r.Stats().Completed)
		assert.ErrorIs(t, r.Resize(2), result.ErrShutdown)
	})
}

func TestSwappedPluginsTakeEffectAtOnce(t *testing.T) {
	bubble(t, config{Workers: 2}, func(t *testing.T, r *rig) {
		r.stream(nothing)
		var asked list[int]
		require.NoError(t, r.SetPolicy(policyFunc(func(policy.Task, policy.Workers) policy.Placement {
			return policy.Placement{Worker: 1, Pinned: true}
		})))
		require.NoError(t, r.SetWaitStrategy(waitFunc(func(misses int) waitstrategy.Step {
			asked.Add(misses)
			return waitstrategy.StepPark
		})))
		r.stream(func(ctx context.Context) error {
			assert.Equal(t, 1, infoOf(ctx).WorkerIndex)
			return nil
		})
		r.idle()
		assert.NotEmpty(t, asked.All())
		assert.IsType(t, policyFunc(nil), r.Config().Policy)
	})
}

func TestLiveChangesUnderLoadRunEachTaskOnce(t *testing.T) {
	kinds := []executor.Option{
		{}, executor.WithName("named"), executor.WithAffinity(5), executor.WithKey("k"),
		executor.WithPriority(executor.High), executor.WithRetry(retries{attempts: 2}),
	}
	eachBubble(t, config{Workers: 4, QueueCapacity: 16}, map[string]int{"one changer": 1, "two": 2}, func(t *testing.T, r *rig, changers int) {
		runs := make([][]int, len(kinds)) // unguarded, for the race detector
		var submitters, changes sync.WaitGroup
		for kind, opt := range kinds {
			runs[kind] = make([]int, scaled(500, 100_000))
			submitters.Go(func() {
				for i := range runs[kind] {
					fn := func(ctx context.Context) error {
						if info := infoOf(ctx); info.Retry != nil && info.Attempt == 1 {
							return errBoom
						}
						runs[kind][i]++
						return r.call(ctx, nothing, executor.WithAffinity(i%3))
					}
					if kind == 0 {
						r.post(fn)
					} else {
						r.post(fn, opt)
					}
				}
			})
		}
		ctx, stop := context.WithCancel(t.Context())
		for range changers {
			changes.Go(func() { r.keepChanging(ctx) })
		}
		submitters.Wait()
		stop()
		changes.Wait()
		r.idle()
		assert.Equal(t, []int{1}, slices.Compact(slices.Concat(runs...)))
		assert.Empty(t, r.reports.All())
	})
}

// keepChanging makes a change for every few tasks that end.
func (r *rig) keepChanging(ctx context.Context) {
	policyNames, waitNames := namesOf(policies), []string{"park", "yield"}
	for i := 0; ctx.Err() == nil; i++ {
		if i%3 == 0 {
			r.Pause()
		}
		assert.NoError(r.t, errors.Join( //nolint:testifylint // Require is for the test's own goroutine.
			r.Resize(1+i*5%7),
			r.SetPolicy(policies[policyNames[i%len(policyNames)]]()),
			r.SetWaitStrategy(waits[waitNames[i%len(waitNames)]]),
		))
		r.Resume()
		r.run(nothing, executor.WithPriority(executor.Highest))
	}
}
