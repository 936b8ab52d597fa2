package executor_test

import (
	"cmp"
	"context"
	"errors"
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
		const keys, perKey = 4, 200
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
					if i%40 == 0 {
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
		assert.Equal(t, []int{49, 99, 149, 199}, order.all())
	})
}

func TestGuarantee10Keys_CycleThroughSeveralKeysIsBroken(t *testing.T) {
	for _, length := range []int{2, 3, 10} {
		bubble(t, config{Workers: length}, func(t *testing.T, r *rig) {
			var errs list[error]
			for i := range length {
				r.post(func(ctx context.Context) error {
					time.Sleep(time.Second)
					errs.add(r.call(ctx, nothing, executor.WithKey(strconv.Itoa((i+1)%length))))
					return nil
				}, executor.WithKey(strconv.Itoa(i)))
			}
			r.idle()
			assert.ErrorIs(t, errors.Join(errs.all()...), result.ErrDeadlock)
		})
	}
}

func TestGuarantee10Keys_WaitThatCanEndIsNoCycle(t *testing.T) {
	two := func(string) (running, queued int) { return 2, 0 }
	bubble(t, config{Workers: 2, KeyLimit: two}, func(t *testing.T, r *rig) {
		key := executor.WithKey("k")
		r.post(takes(time.Second), key)
		assert.Equal(t, time.Second, elapsed(func() {
			r.run(func(ctx context.Context) error { return r.call(ctx, nothing, key) }, key)
		}))
	})
}

func TestGuarantee10Keys_FloodBarelyDelaysAnotherTenant(t *testing.T) {
	const workers, length = 4, time.Millisecond
	high := func(string) (running, queued int) { return executor.Unbounded, 0 }
	each(t, map[string]executor.FullAction{"Block": executor.Block, "Reject": executor.Reject}, func(t *testing.T, action executor.FullAction) {
		bubble(t, config{Workers: workers, QueueCapacity: 64, WhenFull: action, KeyLimit: high}, func(t *testing.T, r *rig) {
			var flooding gauge
			flood := aside(func() error {
				for left := scaled(2_000, 100_000); left > 0; {
					if r.Post(t.Context(), flooding.around(takes(length)), executor.WithKey("flood")) == nil {
						left--
					} else {
						time.Sleep(length)
					}
				}
				return nil
			})
			for len(flood) == 0 {
				time.Sleep(10 * length)
				require.LessOrEqual(t, elapsed(func() { r.run(nothing, executor.WithKey("other")) }), 2*length)
			}
			assert.Equal(t, workers, flooding.peak())
		})
	})
}

func TestGuarantee10Keys_KeyWithNoTasksHoldsNoMemory(t *testing.T) {
	r := newRig(t, config{Workers: 2, QueueCapacity: executor.Unbounded})
	before := liveHeap()
	r.Pause()
	count := scaled(30_000, 1_000_000)
	for i := range count {
		r.post(nothing, executor.WithKey(strconv.Itoa(i)))
	}
	assert.Equal(t, count, r.Stats().Keys)
	r.Resume()
	r.idle()
	assert.Less(t, liveHeap()-before, heapSlack)
}
