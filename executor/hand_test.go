package executor_test

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"

	"github.com/heddle/heddle/executor"
)

// withHands runs test on a worker that has found its tasks tiny, for tasks that
// are pinned and tasks that are not.
func withHands(t *testing.T, test func(*testing.T, *rig, executor.Option)) {
	ways := map[string]executor.Option{"unpinned": executor.WithAffinity(0), "pinned": executor.WithAffinity(1)}
	eachBubble(t, config{Workers: 1}, ways, func(t *testing.T, r *rig, where executor.Option) {
		r.Pause()
		for range streamLength {
			r.post(nothing, where)
		}
		r.Resume()
		r.idle()
		synctest.Wait()
		test(t, r, where)
	})
}

func TestStreamOfPinnedTasksStaysOnItsWorkerInOrder(t *testing.T) {
	bubble(t, config{Workers: 2, Policy: byFlags}, func(t *testing.T, r *rig) {
		var order list[int]
		r.Pause()
		for i := range streamLength {
			r.post(nothing)
			r.post(func(ctx context.Context) error {
				assert.Equal(t, 1, infoOf(ctx).WorkerID)
				return order.adds(i)(ctx)
			}, executor.WithAffinity(1))
		}
		r.Resume()
		assert.EqualValues(t, 2*streamLength, r.idle().Completed)
		assert.IsIncreasing(t, order.All())
	})
}

func TestPauseAtTheEndOfAHandKeepsNoResult(t *testing.T) {
	withHands(t, func(t *testing.T, r *rig, where executor.Option) {
		var results list[weak.Pointer[payload]]
		r.Pause()
		for range 40 {
			executor.Submit(t.Context(), r.Executor, func(context.Context) (*payload, error) {
				value := new(payload)
				results.Add(weak.Make(value))
				return value, nil
			}, where)
		}
		r.post(func(context.Context) error { r.Pause(); return nil }, where)
		r.Resume()
		synctest.Wait()
		r.Resume()
		r.idle()
		synctest.Wait()
		runtime.GC()
		assert.Empty(t, slices.DeleteFunc(results.All(), func(p weak.Pointer[payload]) bool { return p.Value() == nil }))
	})
}

func TestRetryInAStreamGoesToTheBack(t *testing.T) {
	withHands(t, func(t *testing.T, r *rig, where executor.Option) {
		var attempts, ahead atomic.Int32
		count := func(context.Context) error { ahead.Add(1); return nil }
		r.Pause()
		for range 10 {
			r.post(count, where)
		}
		r.post(func(context.Context) error {
			if attempts.Add(1) == 1 {
				return errBoom
			}
			assert.EqualValues(t, 300, ahead.Load())
			return nil
		}, where, executor.WithRetry(retries{attempts: 2}))
		r.post(takes(time.Microsecond), where) // the retry is queued meanwhile
		for range 290 {
			r.post(count, where)
		}
		r.Resume()
		r.idle()
		assert.EqualValues(t, 2, attempts.Load())
	})
}

func TestPinnedTaskDoesNotWaitForAStolenHand(t *testing.T) {
	bubble(t, config{Workers: 2, Policy: byFlags}, func(t *testing.T, r *rig) {
		r.hold(executor.WithAffinity(1))
		release := r.hold(executor.WithAffinity(2))
		r.stream(nothing)
		release()
		synctest.Wait()

		var started atomic.Int32
		release = r.hold(executor.WithAffinity(2))
		for range 100 {
			r.post(func(context.Context) error { started.Add(1); time.Sleep(time.Second); return nil })
		}
		release()
		time.Sleep(2500 * time.Millisecond)
		r.run(func(context.Context) error { assert.EqualValues(t, 3, started.Load()); return nil }, executor.WithAffinity(2))
	})
}
