package executor_test

import (
	"cmp"
	"context"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

func TestGuarantee10Keys_OneAtATimeInOrder(t *testing.T) {
	each(t, withEachPlugin(config{Workers: 4, QueueCapacity: 8}), func(t *testing.T, c config) {
		r := newRig(t, c)
		const keys, perKey = 4, 60
		var next [keys]int // unguarded, so that the race detector sees any overlap
		var submitters sync.WaitGroup
		for key := range keys {
			submitters.Go(func() {
				for i := range perKey {
					r.post(func(ctx context.Context) error {
						assert.Equal(t, next[key], i)
						next[key]++
						return []job{nothing, fails, nothing, panics}[i%4](ctx)
					}, executor.WithKey(strconv.Itoa(key)), executor.WithPriority(executor.Priority(i%5-2)), executor.WithAffinity(i%3))
					if i%10 == 0 {
						assert.NoError(t, r.Resize(1+(i+key)%7))
					}
				}
			})
		}
		submitters.Wait()
		r.idle()
		assert.Equal(t, [keys]int{perKey, perKey, perKey, perKey}, next)
	})
}

func TestGuarantee10Keys_HeldUntilTheFunctionAndOnDoneReturn(t *testing.T) {
	eachBubble(t, config{Workers: 2}, allWays, func(t *testing.T, r *rig, submit way) {
		key := executor.WithKey("k")
		submit(t.Context(), r, takes(time.Minute), key, executor.WithTimeout(time.Second), executor.OnDone(func(error) { time.Sleep(time.Second) }))
		assert.Equal(t, time.Minute+time.Second, elapsed(func() { r.run(nothing, key) }))
	})
}

func TestGuarantee10Keys_KeyLimitLetsSeveralRun(t *testing.T) {
	limits := func(key string) (running, queued int) { return len(key), 0 }
	bubble(t, config{Workers: 8, KeyLimit: limits}, func(t *testing.T, r *rig) {
		var one, three gauge
		for range 20 {
			r.post(one.around(takes(time.Second)), executor.WithKey("a"))
			r.post(three.around(takes(time.Second)), executor.WithKey("abc"))
		}
		r.idle()
		assert.Equal(t, []int{1, 3}, []int{one.peak(), three.peak()})
	})
}

func TestGuarantee10Keys_SlowKeyIsFullForItsOwnSubmittersAlone(t *testing.T) {
	bounds := map[string]int{"QueueCapacity": 0, "KeyLimit": 5}
	each(t, bounds, func(t *testing.T, bound int) {
		limits := func(string) (running, queued int) { return 0, bound }
		bubble(t, config{Workers: 2, QueueCapacity: 3, WhenFull: executor.Reject, KeyLimit: limits}, func(t *testing.T, r *rig) {
			slow := executor.WithKey("slow")
			r.hold(slow)
			for range cmp.Or(bound, 3) {
				r.post(nothing, slow)
			}
			require.ErrorIs(t, r.Post(t.Context(), r.never(), slow), result.ErrQueueFull)
			r.run(nothing, executor.WithKey("other"))
			r.hold()
			for range 6 {
				r.post(nothing)
			}
			assert.Equal(t, 1, r.Stats().Keys)
		})
	})
}

func TestGuarantee10Keys_CancelledTaskLeavesTheOrder(t *testing.T) {
	bubble(t, config{Workers: 1}, func(t *testing.T, r *rig) {
		release := r.hold()
		var order list[int]
		var handles []*executor.Handle[int]
		for i := range 200 {
			handles = append(handles, r.start(order.adds(i), executor.WithKey("k")))
		}
		for i, h := range handles {
			if i%50 != 49 {
				h.Cancel()
			}
		}
		release()
		r.idle()
		assert.Equal(t, []int{49, 99, 149, 199}, order.All())
	})
}

func TestGuarantee10Keys_KeyWithNoTasksHoldsNoMemory(t *testing.T) {
	r := newRig(t, config{Workers: 2, QueueCapacity: executor.Unbounded})
	before := liveHeap()
	r.Pause()
	count := scaled(15_000, 1_000_000)
	for i := range count {
		r.post(nothing, executor.WithKey(strconv.Itoa(i)))
	}
	assert.Equal(t, count, r.Stats().Keys)
	r.Resume()
	r.idle()
	assert.Less(t, liveHeap()-before, heapSlack)
}

func TestGuarantee10Keys_SeveralAtOnceStillStartInOrder(t *testing.T) {
	limits := func(string) (running, queued int) { return 5, 0 }
	bubble(t, config{Workers: 1, KeyLimit: limits}, func(t *testing.T, r *rig) {
		release := r.hold()
		var order list[executor.Priority]
		for priority := executor.Lowest; priority <= executor.Highest; priority++ {
			r.post(order.adds(priority), executor.WithKey("k"), executor.WithPriority(priority))
		}
		release()
		r.idle()
		assert.Len(t, order.All(), 5)
		assert.IsIncreasing(t, order.All())
	})
}
