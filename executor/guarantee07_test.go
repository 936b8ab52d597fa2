package executor_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

var tiny = config{Workers: 1, QueueCapacity: 1}

// chain returns a job that submits and waits, depth levels deep.
func chain(depth int, step func(ctx context.Context, level int, next job) error) job {
	if depth == 0 {
		return nothing
	}
	return func(ctx context.Context) error { return step(ctx, depth, chain(depth-1, step)) }
}

func TestGuarantee07Nesting_OneWorkerAtAnyDepth(t *testing.T) {
	children := map[string]executor.Option{
		"plain": {}, "pinned": executor.WithAffinity(1), "detached": executor.Detached(),
		"retried": executor.WithRetry(retries{attempts: 2}), "timed": executor.WithTimeout(time.Hour),
	}
	each(t, waysWithFuture, func(t *testing.T, submit way) {
		eachBubble(t, tiny, children, func(t *testing.T, r *rig, opt executor.Option) {
			depth := scaled(100, 1_000)
			if strings.HasSuffix(t.Name(), "/plain") {
				depth = 1_000
			}
			r.run(chain(depth, func(ctx context.Context, _ int, next job) error { return submit(ctx, r, next, opt).wait(ctx) }))
			assert.EqualValues(t, depth+1, r.idle().Completed)
		})
	})
}

func TestGuarantee07Nesting_TreeOfWaitsThroughFullQueues(t *testing.T) {
	for _, workers := range []int{1, 2, 5} {
		underEachPlugin(t, config{Workers: workers, QueueCapacity: 1}, func(t *testing.T, r *rig) {
			var tree func(depth int) job
			tree = func(depth int) job {
				if depth == 0 {
					return nothing
				}
				return func(ctx context.Context) error {
					a, b := r.submit(ctx, tree(depth-1), executor.WithAffinity(depth)), r.submit(ctx, tree(depth-1))
					return errors.Join(errOf(ctx, a), errOf(ctx, b))
				}
			}
			r.run(tree(5))
			assert.EqualValues(t, 63, r.idle().Completed)
		})
	}
}

func TestGuarantee07Nesting_ThroughASecondExecutor(t *testing.T) {
	underEachPlugin(t, tiny, func(t *testing.T, first *rig) {
		rigs := []*rig{first, newRig(t, tiny)}
		first.run(chain(50, func(ctx context.Context, level int, next job) error {
			r := rigs[(level+1)%2]
			return errors.Join(r.Post(ctx, nothing), r.call(ctx, next))
		}))
		assert.EqualValues(t, 101, rigs[0].idle().Completed+rigs[1].idle().Completed)
	})
}

func TestGuarantee07Nesting_WaitWithADerivedContext(t *testing.T) {
	bubble(t, tiny, func(t *testing.T, r *rig) {
		r.run(chain(50, func(ctx context.Context, level int, next job) error {
			ctx, cancel := context.WithTimeout(request(ctx, level), time.Hour)
			defer cancel()
			return r.call(ctx, next)
		}))
		assert.EqualValues(t, 51, r.idle().Completed)
	})
}

// lock is a mutex on which a goroutine blocks durably, as synctest needs.
type lock chan struct{}

func (l lock) around(fn job) job {
	return func(ctx context.Context) error {
		l <- struct{}{}
		defer func() { <-l }()
		return fn(ctx)
	}
}

func TestGuarantee07Nesting_WaiterThatHoldsAMutexMeetsNoUnrelatedTask(t *testing.T) {
	waits := map[string]func(context.Context, *rig) error{
		"child":    func(ctx context.Context, r *rig) error { return r.call(ctx, takes(time.Second)) },
		"detached": func(ctx context.Context, r *rig) error { return r.call(ctx, takes(time.Second), executor.Detached()) },
		"retried": func(ctx context.Context, r *rig) error {
			return r.call(ctx, failsUntil(2), executor.WithRetry(retries{2, time.Second}))
		},
		"loop": func(ctx context.Context, r *rig) error { return r.Spread(ctx, 4, takes(time.Second)) },
	}
	eachBubble(t, config{Workers: 1}, waits, func(t *testing.T, r *rig, wait func(context.Context, *rig) error) {
		mutex := make(lock, 1)
		r.run(mutex.around(func(ctx context.Context) error {
			r.post(mutex.around(nothing), executor.WithPriority(executor.Highest))
			return wait(ctx, r)
		}))
		assert.EqualValues(t, 3, r.idle().Completed)
	})
}

// failsUntil returns a job that first succeeds at that attempt.
func failsUntil(attempt int) job {
	return func(ctx context.Context) error {
		if infoOf(ctx).Attempt < attempt {
			return errBoom
		}
		return nil
	}
}

func TestGuarantee07Nesting_GoroutinesDoNotMultiply(t *testing.T) {
	children := map[string]executor.Option{"plain": {}, "pinned": executor.WithAffinity(1), "detached": executor.Detached()}
	eachBubble(t, config{Workers: 4}, children, func(t *testing.T, r *rig, opt executor.Option) {
		var parents gauge
		parent := parents.around(func(ctx context.Context) error { return r.call(ctx, nothing, opt) })
		for range scaled(2_000, 10_000) {
			r.post(parent)
		}
		r.idle()
		assert.LessOrEqual(t, parents.peak(), 4, "each parent that has started has a goroutine")
	})
}

func TestGuarantee07Nesting_WaitOnAPromiseGivesUpThePlace(t *testing.T) {
	children := map[string]executor.Option{"plain": {}, "detached": executor.Detached(), "dedicated": executor.Dedicated()}
	eachBubble(t, tiny, children, func(t *testing.T, r *rig, opt executor.Option) {
		var promise result.Promise[int]
		waiter := r.start(chain(3, func(ctx context.Context, level int, next job) error {
			if level == 1 {
				return errOf(ctx, promise.Future())
			}
			return r.call(ctx, next, opt)
		}))
		synctest.Wait()
		r.post(func(context.Context) error {
			promise.Resolve(1)
			return nil
		})
		assert.NoError(t, errOf(t.Context(), waiter))
	})
}

func TestGuarantee07Nesting_EveryWorkerPostsIntoTheFullQueue(t *testing.T) {
	underEachPlugin(t, config{Workers: 3, QueueCapacity: 1}, func(t *testing.T, r *rig) {
		wait, open := r.gate()
		for range 3 {
			r.post(func(ctx context.Context) error {
				_ = wait(ctx)
				_, err := r.PostAll(ctx, slices.Repeat([]job{nothing}, 30))
				return err
			})
			synctest.Wait()
		}
		open()
		assert.EqualValues(t, 93, r.idle().Completed)
	})
}

func TestGuarantee07Nesting_SubmitterHoldsTheLockThatTheOthersWant(t *testing.T) {
	underEachPlugin(t, config{Workers: 3, QueueCapacity: 1}, func(t *testing.T, r *rig) {
		mutex := make(lock, 1)
		took := elapsed(func() {
			r.run(mutex.around(func(ctx context.Context) error {
				_, err := r.PostAll(ctx, slices.Repeat([]job{mutex.around(nothing)}, 150))
				return err
			}))
		})
		assert.Less(t, took, time.Second)
		assert.EqualValues(t, 151, r.idle().Completed)
	})
}

func TestGuarantee07Nesting_TaskBlocksWhileTheExecutorMakesProgress(t *testing.T) {
	bubble(t, config{Workers: 2, QueueCapacity: 2}, func(t *testing.T, r *rig) {
		most := 0
		r.run(func(ctx context.Context) error {
			for range 200 {
				assert.NoError(t, r.Post(ctx, takes(5*time.Millisecond))) //nolint:testifylint // Require is for the test's own goroutine.
				most = max(most, r.Pending())
			}
			return nil
		})
		assert.LessOrEqual(t, most, 5, "four queued, and one on its way to a worker")
	})
}

func TestGuarantee07Nesting_DedicatedTasksTalkAndAlwaysRun(t *testing.T) {
	var seen list[executor.Info]
	bubble(t, config{Workers: 1, Observers: recordEndings(&seen)}, func(t *testing.T, r *rig) {
		release := r.hold()
		items := make(chan int)
		consumer := r.start(func(context.Context) error {
			for range items {
				continue
			}
			return nil
		}, executor.Dedicated())
		r.start(func(ctx context.Context) error {
			defer close(items)
			items <- 1
			return untilCancelled(ctx)
		}, executor.Dedicated()).Cancel()
		assert.Zero(t, r.Clear())
		require.NoError(t, errOf(t.Context(), consumer))
		release()
		assert.EqualValues(t, 1, r.idle().Cancelled)
		assert.Len(t, seen.All(), 3)
	})
}

func TestGuarantee07Nesting_WaiterKeepsItsClaimWhenItsChildEndsWithoutThePlace(t *testing.T) {
	bubble(t, config{Workers: 1}, func(t *testing.T, r *rig) {
		// The child lends the place on and stops waiting, and its OnDone keeps the
		// parent from noticing until after the place has come free.
		child := func(ctx context.Context) error {
			impatient, cancel := context.WithTimeout(ctx, time.Second)
			defer cancel()
			assert.ErrorIs(t, r.call(impatient, takes(2*time.Second), executor.Detached()), context.DeadlineExceeded)
			return nil
		}
		var parentDone atomic.Bool
		r.run(func(ctx context.Context) error {
			defer parentDone.Store(true)
			return errors.Join(
				r.Post(ctx, func(context.Context) error {
					assert.True(t, parentDone.Load(), "an unrelated task ran in the waiter's place")
					return nil
				}),
				r.call(ctx, child, executor.OnDone(func(error) { time.Sleep(time.Minute) })))
		})
	})
}
