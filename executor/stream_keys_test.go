package executor_test

import (
	"context"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/queue"
)

func TestPolicyThatPinsByKeySeesEveryKeyedTaskOfAMixedStream(t *testing.T) {
	const workers = 3
	// With few keys most tasks are placed when their key passes on; with many, when they are posted.
	each(t, map[string]int{"few keys": 5, "many keys": streamLength}, func(t *testing.T, keys int) {
		var keyed, plain atomic.Int32
		byKey := policyFunc(func(task policy.Task, _ policy.Workers) policy.Placement {
			key, err := strconv.Atoi(task.Key())
			if err != nil {
				plain.Add(1)
				return policy.Placement{Run: policy.MaxRun}
			}
			keyed.Add(1)
			return policy.Placement{Worker: key % workers, Pinned: true, Run: policy.MaxRun}
		})
		bubble(t, config{Workers: workers, Policy: byKey}, func(t *testing.T, r *rig) {
			for i := range streamLength {
				r.post(nothing)
				r.post(func(ctx context.Context) error {
					assert.Equal(t, i%keys%workers, infoOf(ctx).WorkerIndex)
					return nil
				}, executor.WithKey(strconv.Itoa(i%keys)))
			}
			r.idle()
			assert.EqualValues(t, streamLength, keyed.Load())
			assert.Less(t, int(plain.Load()), streamLength/2, "the plain tasks must still go in runs")
		})
	})
}

// longestTurn queues tasks that last d under three keys, for a worker whose last
// task was tiny. It returns the most that one key ran in a row.
func longestTurn(t *testing.T, d time.Duration) (longest int) {
	t.Helper()
	bubble(t, config{Workers: 1}, func(_ *testing.T, r *rig) {
		var order list[string]
		r.run(nothing)
		r.idle()
		r.Pause()
		for key := range strings.SplitSeq(strings.Repeat("abc", 96), "") {
			r.post(after(d, order.adds(key)), executor.WithKey(key))
		}
		r.Resume()
		r.idle()
		// Toward the end, a key may be the only one left.
		keys := order.All()[:96]
		for len(keys) > 0 {
			turn := slices.IndexFunc(append(keys, ""), func(key string) bool { return key != keys[0] })
			longest, keys = max(longest, turn), keys[turn:]
		}
	})
	return longest
}

func TestKeysTurnIsSixteenTinyTasksOrOneLongOne(t *testing.T) {
	assert.Equal(t, 16, longestTurn(t, 0))
	assert.Equal(t, 1, longestTurn(t, time.Millisecond))
}

// Among tiny tasks few runs are timed, so the worker may take a slow key for tiny too.
func TestSlowKeyAmongTinyOnesGetsNoLongTurn(t *testing.T) {
	const tinyKeys, rounds = 300, 48
	bubble(t, config{Workers: 1}, func(t *testing.T, r *rig) {
		inARow, longest := 0, 0
		tiny := func(context.Context) error {
			inARow, longest = 0, max(longest, inARow)
			return nil
		}
		slow := after(time.Second, func(context.Context) error { inARow++; return nil })
		r.Pause()
		for range rounds {
			for key := range tinyKeys {
				r.post(tiny, executor.WithKey(strconv.Itoa(key)))
			}
			r.post(slow, executor.WithKey("slow"))
		}
		r.Resume()
		r.idle()
		assert.LessOrEqual(t, longest, 2)
	})
}

func TestKeysTurnHeedsWhatATaskInItDoes(t *testing.T) {
	const at = 5
	eachBubble(t, config{Workers: 1}, deedsAfter(at), func(t *testing.T, r *rig, d deed) {
		r.run(nothing)
		r.idle()
		r.Pause()
		fn := d.at(at, r)
		for i := range 90 {
			r.post(fn, executor.WithKey(strconv.Itoa(i%3)))
		}
		r.Resume()
		synctest.Wait()
		assert.EqualValues(t, 1+d.completed, r.Stats().Completed)
	})
}

func TestKeysTurnLosesNoTaskToOneThatGivesUpItsPlace(t *testing.T) {
	const tasks = 300
	deeds := map[string]func(context.Context, *rig) error{
		"panic":    func(ctx context.Context, _ *rig) error { return panics(ctx) },
		"Blocking": func(ctx context.Context, _ *rig) error { return executor.Blocking(ctx, nothing) },
		"pinned child": func(ctx context.Context, r *rig) error {
			return r.call(ctx, nothing, executor.WithAffinity(infoOf(ctx).WorkerID+1))
		},
		"Goexit in a loop": func(ctx context.Context, r *rig) error { return r.Spread(ctx, 1, exits) },
		"Resize":           func(_ context.Context, r *rig) error { return r.Resize(3 - r.Workers()) },
	}
	eachBubble(t, config{Workers: 2}, deeds, func(t *testing.T, r *rig, do func(context.Context, *rig) error) {
		var order list[int]
		r.Pause()
		for i := range tasks {
			r.post(func(ctx context.Context) error {
				if order.Add(i); i%7 == 0 {
					return do(ctx, r)
				}
				return nil
			}, executor.WithKey("k"))
		}
		r.Resume()
		r.idle()
		assert.Len(t, order.All(), tasks)
		assert.IsIncreasing(t, order.All())
	})
}

// unfirm is a queue that makes no promise of order, as one that orders by key.
type unfirm struct {
	queue.TaskQueue
	pushed *atomic.Int32
}

func (q unfirm) Push(task queue.Task) {
	q.pushed.Add(1)
	q.TaskQueue.Push(task)
}

func (q unfirm) Peek() queue.Head { return queue.Head{Task: q.TaskQueue.Peek().Task} }

func TestKeyTakesNoTurnPastAQueueThatIsNotFirm(t *testing.T) {
	const tasks = 300
	var pushed atomic.Int32
	factory := func() queue.TaskQueue { return unfirm{queue.FIFO()(), &pushed} }
	bubble(t, config{Workers: 1, Queue: factory}, func(t *testing.T, r *rig) {
		r.Pause()
		for range tasks {
			r.post(nothing, executor.WithKey("k"))
		}
		r.Resume()
		r.idle()
		assert.EqualValues(t, tasks, pushed.Load())
	})
}

func TestStandInForAFaultyQueueVouchesForNoOtherQueue(t *testing.T) {
	const tasks = 300
	var made, pushed atomic.Int32
	factory := func() queue.TaskQueue {
		if made.Add(1) == 2 { // New tries the first
			return nil
		}
		return unfirm{queue.FIFO()(), &pushed}
	}
	last := policyFunc(func(_ policy.Task, workers policy.Workers) policy.Placement {
		return policy.Placement{Worker: workers.Len() - 1, Run: policy.MaxRun}
	})
	bubble(t, config{Workers: 1, Queue: factory, Policy: last}, func(t *testing.T, r *rig) {
		r.run(nothing)
		require.ErrorContains(t, r.onlyReport(), "the factory returned nil")
		require.NoError(t, r.Resize(2))
		r.Pause()
		for range tasks {
			r.post(nothing)
		}
		r.Resume()
		r.idle()
		assert.EqualValues(t, tasks, pushed.Load())
	})
}

func TestStreamsOfKeyedAndPlainTasksLoseNoneAndKeepEachKeysOrder(t *testing.T) {
	const submitters, keys = 3, 7
	bubble(t, config{Workers: 3, QueueCapacity: 100}, func(t *testing.T, r *rig) {
		var all sync.WaitGroup
		count := scaled(1_000, 100_000)
		for s := range submitters {
			all.Go(func() {
				next := new([keys]int) // unguarded, for the race detector
				for i := range count {
					r.post(nothing)
					r.post(func(context.Context) error {
						assert.Equal(t, i/keys, next[i%keys])
						next[i%keys]++
						return nil
					}, executor.WithKey(strconv.Itoa(s*keys+i%keys)))
				}
			})
		}
		all.Wait()
		assert.EqualValues(t, 2*submitters*count, r.idle().Completed)
	})
}

// The record of a key that has gone is used for a later one. There are enough
// keys here to meet most such records.
func TestKeyInheritsNoLimitFromAnEarlierOne(t *testing.T) {
	const keys = 2000
	limits := func(key string) (running, queued int) {
		if strings.HasPrefix(key, "wide") {
			return 2, 5
		}
		return 1, 1
	}
	bubble(t, config{Workers: 2, KeyLimit: limits, WhenFull: executor.Reject}, func(t *testing.T, r *rig) {
		for i := range keys {
			r.run(nothing, executor.WithKey("wide"+strconv.Itoa(i)))
		}
		r.idle()
		for i := range keys {
			key := executor.WithKey("narrow" + strconv.Itoa(i))
			release := r.hold(key)
			r.post(nothing, key)
			synctest.Wait()
			assert.Error(t, r.Post(t.Context(), r.never(), key)) //nolint:testifylint // The task must be released.
			release()
			r.idle()
		}
	})
}

func TestKeysTurnOutlivesAGoexit(t *testing.T) {
	const tasks = 300
	inOnDone := executor.OnDone(func(error) { runtime.Goexit() })
	each(t, map[string]bool{"in the function": false, "in OnDone": true}, func(t *testing.T, late bool) {
		bubble(t, config{Workers: 1}, func(t *testing.T, r *rig) {
			var order list[int]
			r.Pause()
			for i := range tasks {
				fn, exit := order.adds(i), executor.Option{}
				if i%7 == 0 && late {
					exit = inOnDone
				} else if i%7 == 0 {
					fn = func(ctx context.Context) error { order.Add(i); return exits(ctx) }
				}
				r.post(fn, executor.WithKey("k"), exit)
			}
			r.Resume()
			r.idle()
			assert.Len(t, order.All(), tasks)
			assert.IsIncreasing(t, order.All())
		})
	})
}

// There are more keys than the table has slots, so some share a shard's map.
func TestThousandsOfBusyKeysStayApart(t *testing.T) {
	const keys = 5000
	bubble(t, config{Workers: 2, QueueCapacity: keys}, func(t *testing.T, r *rig) {
		runs := make([]int, keys) // unguarded, for the race detector
		r.Pause()
		for turn := range 2 {
			for key := range keys {
				r.post(func(context.Context) error {
					assert.Equal(t, turn, runs[key])
					runs[key]++
					return nil
				}, executor.WithKey(strconv.Itoa(key)))
			}
			assert.Equal(t, keys, r.Stats().Keys)
		}
		r.Resume()
		assert.EqualValues(t, 2*keys, r.idle().Completed)
	})
}
