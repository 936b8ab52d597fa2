package executor_test

import (
	"context"
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

func TestGuarantee10Keys_WaitForOnesOwnKeyIsAnError(t *testing.T) {
	key := executor.WithKey("k")
	waits := map[string]func(context.Context, *rig) error{
		"child": func(ctx context.Context, r *rig) error { return r.call(ctx, r.never(), key) },
		"loop":  func(ctx context.Context, r *rig) error { return r.Spread(ctx, 2, r.never(), key) },
		"grandchild": func(ctx context.Context, r *rig) error {
			return r.call(ctx, func(ctx context.Context) error { return r.call(ctx, r.never(), key) })
		},
		"in a fork": func(ctx context.Context, r *rig) error {
			return r.Fork(ctx, takes(time.Second), func(ctx context.Context) error { return r.call(ctx, r.never(), key) })
		},
		"by way of another executor": func(ctx context.Context, r *rig) error {
			return newRig(r.t, tiny).call(ctx, func(ctx context.Context) error { return r.call(ctx, r.never(), key) }, executor.Detached())
		},
		"past a full backlog": func(ctx context.Context, r *rig) error {
			return errors.Join(r.Post(ctx, nothing, key), r.Post(ctx, nothing, key), r.call(ctx, r.never(), key))
		},
		"submitted after the wait began": func(ctx context.Context, r *rig) error {
			task, _ := executor.NewTask(r.never(), key)
			time.AfterFunc(time.Second, func() { assert.NoError(r.t, r.Enqueue(ctx, task)) })
			return task.Wait(ctx)
		},
	}
	for _, workers := range []int{1, 3} {
		eachBubble(t, config{Workers: workers, QueueCapacity: 1}, waits, func(t *testing.T, r *rig, wait func(context.Context, *rig) error) {
			for _, opt := range []executor.Option{{}, executor.WithRetry(retries{attempts: 2})} {
				err := r.call(within(t, time.Minute), func(ctx context.Context) error { return wait(ctx, r) }, key, opt)
				require.ErrorIs(t, err, result.ErrDeadlock)
				require.ErrorContains(t, err, `"k"`)
			}
			r.run(nothing, key)
		})
	}
}

func TestGuarantee10Keys_CycleThroughSeveralKeysIsBroken(t *testing.T) {
	for _, length := range []int{2, 3, 10} {
		bubble(t, config{Workers: length}, func(t *testing.T, r *rig) {
			var errs list[error]
			for i := range length {
				r.post(func(ctx context.Context) error {
					time.Sleep(time.Second)
					errs.Add(r.call(ctx, nothing, executor.WithKey(strconv.Itoa((i+1)%length))))
					return nil
				}, executor.WithKey(strconv.Itoa(i)))
			}
			r.idle()
			assert.ErrorIs(t, errors.Join(errs.All()...), result.ErrDeadlock)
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

func TestGuarantee10Keys_WaiterGivesItsPlaceToTheTasksAheadOfItsChild(t *testing.T) {
	key := executor.WithKey("k")
	ahead := map[string]func(*rig){
		"queued": func(r *rig) { r.post(nothing, key) },
		"waiting for room": func(r *rig) {
			r.post(nothing)
			go r.post(nothing, key)
		},
		"waiting for a promise": func(r *rig) {
			var promise result.Promise[int]
			r.post(func(ctx context.Context) error {
				return errors.Join(r.Post(ctx, func(context.Context) error {
					promise.Resolve(1)
					return nil
				}), errOf(ctx, promise.Future()))
			}, key)
		},
	}
	eachBubble(t, tiny, ahead, func(t *testing.T, r *rig, getAhead func(*rig)) {
		assert.NoError(t, r.call(within(t, time.Minute), func(ctx context.Context) error {
			getAhead(r)
			time.Sleep(time.Second)
			return r.call(ctx, nothing, key)
		}))
	})
}
