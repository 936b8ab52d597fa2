package executor_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/scope"
)

func TestGuarantee08Prompt_WaitOnAnUnstartedTaskReturnsAtOnce(t *testing.T) {
	type start func(*testing.T, *rig, executor.Option) *executor.Handle[int]
	stops := map[string]start{
		"context": func(t *testing.T, r *rig, where executor.Option) *executor.Handle[int] {
			return executor.Start(within(t, time.Second), r.Executor, valued(r.never()), where)
		},
		"deadline": func(_ *testing.T, r *rig, where executor.Option) *executor.Handle[int] {
			return r.start(r.never(), where, executor.WithDeadline(time.Now().Add(time.Second)))
		},
		"further context": func(t *testing.T, r *rig, where executor.Option) *executor.Handle[int] {
			return r.start(r.never(), where, executor.WithCancellation(within(t, time.Second)))
		},
		"Cancel": func(_ *testing.T, r *rig, where executor.Option) *executor.Handle[int] {
			h := r.start(r.never(), where)
			time.AfterFunc(time.Second, h.Cancel)
			return h
		},
	}
	type look func(*testing.T, *executor.Handle[int])
	looks := map[string]look{
		"Get":  func(t *testing.T, h *executor.Handle[int]) { assert.Error(t, errOf(t.Context(), h)) },
		"Done": func(_ *testing.T, h *executor.Handle[int]) { <-h.Done() },
		"Status": func(*testing.T, *executor.Handle[int]) {
			synctest.Sleep(time.Second)
		},
		"Get in a task": func(t *testing.T, h *executor.Handle[int]) {
			newRig(t, tiny).run(func(ctx context.Context) error {
				assert.Error(t, errOf(ctx, h))
				return nil
			})
		},
	}
	each(t, map[string]executor.Option{"queued": {}, "held": executor.WithKey("k")}, func(t *testing.T, where executor.Option) {
		each(t, stops, func(t *testing.T, start start) {
			eachBubble(t, config{Workers: 1}, looks, func(t *testing.T, r *rig, look look) {
				r.hold(where)
				h := start(t, r, where)
				assert.Equal(t, time.Second, elapsed(func() { look(t, h) }))
				assert.Contains(t, []result.Status{result.Cancelled, result.TimedOut}, h.Status())
			})
		})
	})
}

func TestGuarantee08Prompt_WaitThatBeganBeforeTheTaskWasSubmitted(t *testing.T) {
	bubble(t, config{Workers: 1}, func(t *testing.T, r *rig) {
		r.hold()
		task, err := executor.NewTask(r.never())
		require.NoError(t, err)
		waited := aside(func() error { return task.Wait(t.Context()) })
		require.NoError(t, r.Enqueue(within(t, time.Second), task))
		require.ErrorIs(t, <-waited, context.DeadlineExceeded)
	})
}

func TestGuarantee08Prompt_CancelledTaskKeepsNobodyOut(t *testing.T) {
	actions := map[string]executor.FullAction{"Block": executor.Block, "Reject": executor.Reject}
	each(t, actions, func(t *testing.T, action executor.FullAction) {
		each(t, map[string]executor.Option{"queue": {}, "key": executor.WithKey("k")}, func(t *testing.T, where executor.Option) {
			eachBubble(t, config{Workers: 1, QueueCapacity: 2, WhenFull: action}, waysWithFuture, func(t *testing.T, r *rig, submit way) {
				r.hold(where)
				ctx, cancel := context.WithCancel(t.Context())
				submit(ctx, r, r.never(), where)
				submit(ctx, r, r.never(), where)
				cancel()
				assert.Less(t, elapsed(func() { r.post(nothing, where) }), 50*time.Millisecond)
			})
		})
	})
}

func TestGuarantee08Prompt_RoomComesFromATaskCancelledLater(t *testing.T) {
	bubble(t, tiny, func(t *testing.T, r *rig) {
		r.hold()
		r.submit(within(t, time.Second), r.never())
		assert.InDelta(t, time.Second, elapsed(func() { r.post(nothing) }), float64(50*time.Millisecond))
	})
}

func TestGuarantee08Prompt_GetReturnsWithItsContext(t *testing.T) {
	eachBubble(t, config{Workers: 1}, waysWithFuture, func(t *testing.T, r *rig, submit way) {
		impatient := func(ctx context.Context) error {
			got := submit(ctx, r, takes(time.Hour))
			brief, cancel := context.WithTimeoutCause(ctx, time.Second, errCause)
			defer cancel()
			assert.Equal(t, time.Second, elapsed(func() {
				err := got.wait(brief)
				assert.ErrorIs(t, err, context.DeadlineExceeded)
				assert.ErrorIs(t, err, errCause)
			}))
			return got.wait(ctx)
		}
		require.NoError(t, impatient(t.Context()))
		r.run(impatient)
	})
}

func TestGuarantee08Prompt_ExceptForAChildInTheWaitersPlace(t *testing.T) {
	bubble(t, config{Workers: 1}, func(t *testing.T, r *rig) {
		h := r.start(func(ctx context.Context) error { return r.call(ctx, takes(time.Hour)) }, executor.WithTimeout(time.Second))
		require.ErrorIs(t, errOf(t.Context(), h), context.DeadlineExceeded)
		assert.Equal(t, time.Hour, h.Duration())
	})
}

func TestGuarantee08Prompt_LoopWaitsOnlyForWhatHasStarted(t *testing.T) {
	bubble(t, config{Workers: 2}, func(t *testing.T, r *rig) {
		assert.Equal(t, time.Minute, elapsed(func() { _ = r.Spread(within(t, time.Second), 8, takes(time.Minute)) }))
		r.holdAll()
		assert.Equal(t, time.Second, elapsed(func() {
			require.ErrorIs(t, r.Spread(within(t, time.Second), 8, r.never()), context.DeadlineExceeded)
		}))
	})
}

func TestGuarantee08Prompt_ScopeWaitsForWhatHasStartedAndStartsNoMore(t *testing.T) {
	fromBothSides(t, config{Workers: 1}, func(ctx context.Context, t *testing.T, r *rig) {
		s := scope.New(ctx, r.Executor)
		var started atomic.Int32
		for range 10 {
			s.Go(ctx, func(ctx context.Context) error {
				started.Add(1)
				s.Cancel(errCause)
				return takes(time.Minute)(ctx)
			})
		}
		assert.Equal(t, time.Minute, elapsed(func() { assert.ErrorIs(t, s.Wait(), errCause) }))
		assert.EqualValues(t, 1, started.Load())
	})
}
