package executor_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

func (r *rig) beginShutdown() <-chan error {
	return aside(func() error { return r.Shutdown(context.Background()) })
}

func TestGuarantee11Shutdown_RefusesNewWorkAndDrains(t *testing.T) {
	eachBubble(t, config{Workers: 1}, allWays, func(t *testing.T, r *rig, submit way) {
		ctx := t.Context()
		release := r.hold()
		submit(ctx, r, nothing)
		submit(ctx, r, failsUntil(2), executor.WithKey("k"), executor.WithRetry(retries{2, time.Hour}))
		submit(ctx, r, nothing, executor.WithKey("k"))
		refuses := func(opts ...executor.Option) {
			for _, opt := range opts {
				err := submit(ctx, r, r.never(), opt).wait(ctx)
				require.ErrorIs(t, err, result.ErrRejected)
				require.ErrorIs(t, err, result.ErrShutdown)
			}
		}
		done := r.beginShutdown()
		assert.Equal(t, result.ErrShutdown, context.Cause(r.Context()))
		refuses(executor.Option{}, executor.WithKey("k"), executor.WithKey("new"), executor.Dedicated())
		submit(ctx, r, nothing, executor.AllowAfterStop())
		assert.Empty(t, done)
		release()
		require.NoError(t, <-done)
		assert.EqualValues(t, 5, r.Stats().Completed)
		refuses(executor.Option{}, executor.AllowAfterStop())
	})
}

func TestGuarantee11Shutdown_LeavesNoGoroutine(t *testing.T) {
	each(t, withEachPlugin(config{Workers: 100}), func(t *testing.T, c config) {
		before := goleak.IgnoreCurrent()
		r := newRig(t, c)
		for i := range 200 {
			r.post(func(ctx context.Context) error { return r.call(ctx, nothing, executor.Dedicated()) }, executor.WithAffinity(i))
		}
		require.NoError(t, r.Shutdown(t.Context()))
		assert.EqualValues(t, 400, r.Stats().Completed)
		goleak.VerifyNone(t, before)
	})
}

func TestGuarantee11Shutdown_RunningTasksMaySubmitDuringTheDrain(t *testing.T) {
	underEachPlugin(t, tiny, func(t *testing.T, r *rig) {
		other := newRig(t, tiny)
		wait, open := r.gate()
		parent := r.start(func(ctx context.Context) error {
			return errors.Join(wait(ctx),
				r.Post(ctx, nothing), r.Post(request(ctx, 1), nothing), r.Post(context.WithoutCancel(ctx), nothing),
				r.call(ctx, nothing), r.call(ctx, nothing, executor.WithKey("k")), r.call(ctx, nothing, executor.Dedicated()),
				r.Spread(ctx, 2, nothing), other.call(ctx, func(ctx context.Context) error { return r.call(ctx, nothing) }))
		})
		done := r.beginShutdown()
		open()
		require.NoError(t, <-done)
		require.NoError(t, errOf(t.Context(), parent))
		assert.EqualValues(t, 9, r.Stats().Completed)
	})
}

func TestGuarantee11Shutdown_PastItsContextSaysWhatWasCutOff(t *testing.T) {
	bubble(t, config{Name: "mail", Workers: 1}, func(t *testing.T, r *rig) {
		stubborn := r.start(takes(time.Hour), executor.WithName("stubborn"))
		polite := r.start(untilCancelled, executor.Dedicated())
		synctest.Wait()
		queued := []*executor.Handle[int]{r.start(r.never()), r.start(r.never(), executor.WithKey("k"))}
		var err error
		assert.Equal(t, time.Second, elapsed(func() { err = r.Shutdown(within(t, time.Second)) }))
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Regexp(t, `mail: .*cancelled 2 queued tasks .*"stubborn"`, err.Error())
		for _, h := range append(queued, polite, stubborn) {
			require.ErrorIs(t, errOf(t.Context(), h), result.ErrShutdown)
			assert.Equal(t, result.Cancelled, h.Status())
		}
	})
}

func TestGuarantee11Shutdown_CancelOnShutdown(t *testing.T) {
	eachBubble(t, config{Workers: 1, CancelOnShutdown: true}, allWays, func(t *testing.T, r *rig, submit way) {
		running := submit(t.Context(), r, func(ctx context.Context) error {
			defer time.Sleep(time.Second)
			<-ctx.Done()
			assert.ErrorIs(t, r.Post(ctx, r.never()), result.ErrShutdown)
			return ctx.Err()
		})
		synctest.Wait()
		queued := submit(t.Context(), r, r.never())
		assert.Equal(t, time.Second, elapsed(func() { require.NoError(t, r.Shutdown(t.Context())) }))
		require.ErrorIs(t, running.wait(t.Context()), result.ErrShutdown)
		require.ErrorIs(t, queued.wait(t.Context()), result.ErrShutdown)
		assert.EqualValues(t, 2, r.Stats().Cancelled)
	})
}

func TestGuarantee11Shutdown_TwiceConcurrentlyAndFromATask(t *testing.T) {
	bubble(t, config{Workers: 2}, func(t *testing.T, r *rig) {
		release := r.hold()
		r.run(func(ctx context.Context) error {
			assert.ErrorContains(t, r.WaitIdle(ctx), "wait for itself")
			return r.Shutdown(ctx)
		})
		require.ErrorIs(t, r.Post(t.Context(), r.never()), result.ErrShutdown)
		first, second := r.beginShutdown(), r.beginShutdown()
		assert.Zero(t, len(first)+len(second))
		release()
		assert.NoError(t, errors.Join(<-first, <-second, r.Shutdown(ended(nil)), r.WaitIdle(t.Context())))
	})
}
