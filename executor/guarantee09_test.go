package executor_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/queue"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/waitstrategy"
)

// on queues a task on the worker with this ID under byFlags, unpinned.
func on(workerID uint32) executor.Option { return executor.WithFlags(workerID - 1) }

func TestGuarantee09NoStrandedTask_IdleWorkerSteals(t *testing.T) {
	each(t, queues, func(t *testing.T, q queue.Factory) {
		each(t, waits, func(t *testing.T, wait waitstrategy.WaitStrategy) {
			bubble(t, config{Workers: 2, Policy: byFlags, Queue: q, Wait: wait}, func(t *testing.T, r *rig) {
				r.hold(executor.WithAffinity(1))
				r.post(nothing, executor.WithAffinity(1), executor.WithPriority(executor.Highest))
				for priority := executor.Lowest; priority <= executor.Highest; priority++ {
					r.run(nothing, on(1), executor.WithPriority(priority))
				}
				assert.EqualValues(t, 5, r.Stats().PerWorker[1].Steals)
			})
		})
	})
}

func TestGuarantee09NoStrandedTask_WorkerThatKeepsFinishingLaterTasksSteals(t *testing.T) {
	each(t, queues, func(t *testing.T, q queue.Factory) {
		bubble(t, config{Workers: 3, Policy: byFlags, Queue: q}, func(t *testing.T, r *rig) {
			r.hold(executor.WithAffinity(1))
			r.hold(executor.WithAffinity(2))
			release := r.hold(executor.WithAffinity(3))
			var order list[string]
			r.post(order.adds("first"), on(1))
			r.post(order.adds("second"), on(2))
			for range 500 {
				r.post(order.adds("later"), on(3))
			}
			release()
			synctest.Wait()
			assert.Subset(t, order.All()[:200], []string{"first", "second"})
		})
	})
}

func TestGuarantee09NoStrandedTask_UrgentTasksComeFirstButNotAlways(t *testing.T) {
	each(t, map[string]executor.Priority{"high": executor.High, "normal before low": executor.Normal}, func(t *testing.T, urgent executor.Priority) {
		bubble(t, config{Workers: 2, Policy: byFlags}, func(t *testing.T, r *rig) {
			r.hold(executor.WithAffinity(1))
			release := r.hold(executor.WithAffinity(2))
			var order list[string]
			for range 320 {
				r.post(order.adds("o"), on(2), executor.WithPriority(urgent-1))
				r.post(order.adds("U"), on(1), executor.WithPriority(urgent))
			}
			release()
			synctest.Wait()
			first := strings.Join(order.All()[:320], "")
			assert.Equal(t, 10, strings.Count(first, "o"), first)
			assert.NotContains(t, first, strings.Repeat("U", 32))
			assert.Equal(t, byte('U'), first[0])
		})
	})
}

func TestGuarantee09NoStrandedTask_EarliestDeadlineComesFirstFromAnyQueue(t *testing.T) {
	bubble(t, config{Workers: 3, Policy: byFlags, Queue: queue.Deadline()}, func(t *testing.T, r *rig) {
		r.hold(executor.WithAffinity(1))
		r.hold(executor.WithAffinity(2))
		release := r.hold(executor.WithAffinity(3))
		var order list[uint32]
		for _, hours := range []uint32{5, 3, 6, 1, 4, 2} {
			r.post(order.adds(hours), on(1+hours%3), executor.WithDeadline(time.Now().Add(time.Duration(hours)*time.Hour)))
		}
		release()
		synctest.Wait()
		assert.Equal(t, []uint32{1, 2, 3, 4, 5, 6}, order.All())
	})
}

func TestGuarantee09NoStrandedTask_AffinityPins(t *testing.T) {
	for _, p := range []policy.SchedulingPolicy{policy.Affinity(), policy.AffinityThenLeastLoaded()} {
		bubble(t, config{Workers: 3, Policy: p}, func(t *testing.T, r *rig) {
			for id := 1; id <= 7; id++ {
				check := func(ctx context.Context) error {
					assert.Equal(t, (id-1)%3, infoOf(ctx).WorkerIndex)
					return ctx.Err()
				}
				r.run(check, executor.WithAffinity(id))
				r.run(func(ctx context.Context) error { return r.call(ctx, check, executor.WithAffinity(id)) })
			}
			r.hold(executor.WithAffinity(1))
			pinned := r.start(nothing, executor.WithAffinity(4))
			r.run(takes(time.Hour), executor.WithAffinity(0))
			assert.Equal(t, result.Queued, pinned.Status())
		})
	}
}

func TestGuarantee09NoStrandedTask_NoStealingKeepsATaskWhereItIs(t *testing.T) {
	bubble(t, config{Workers: 2, Policy: byFlags, NoStealing: true}, func(t *testing.T, r *rig) {
		release := r.hold(on(1))
		behind := r.start(nothing, on(1), executor.WithPriority(executor.Highest))
		r.run(takes(time.Hour), on(2))
		assert.Equal(t, result.Queued, behind.Status())
		release()
		stats := r.idle()
		assert.Zero(t, stats.Steals)
		assert.EqualValues(t, 2, stats.PerWorker[0].Completed)
	})
}

func TestGuarantee09NoStrandedTask_LeastLoadedIsExactOnAQuietExecutor(t *testing.T) {
	bubble(t, config{Workers: 3}, func(t *testing.T, r *rig) {
		for index, load := range []int{3, 1, 4} {
			r.hold(executor.WithAffinity(index + 1))
			for range load - 1 {
				r.post(nothing, executor.WithAffinity(index+1))
			}
		}
		r.post(nothing)
		assert.Equal(t, 1, r.Stats().PerWorker[1].Pending)
	})
}

func TestQueuePluginOrdersAWorkersTasks(t *testing.T) {
	want := map[string]string{"heap": "cadb", "fifo": "abcd", "lifo": "dcba", "deadline": "dcab", "aging": "cadb"}
	for name, q := range queues {
		bubble(t, config{Workers: 1, Queue: q}, func(t *testing.T, r *rig) {
			release := r.hold()
			var order list[string]
			r.post(order.adds("a"))
			r.post(order.adds("b"), executor.WithPriority(executor.Low))
			r.post(order.adds("c"), executor.WithPriority(executor.High))
			r.post(order.adds("d"), executor.WithDeadline(time.Now().Add(time.Hour)))
			release()
			r.idle()
			assert.Equal(t, want[name], strings.Join(order.All(), ""), name)
		})
	}
}
