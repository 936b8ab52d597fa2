package executor_test

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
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
	each(t, withEachPlugin(config{Workers: 8}), func(t *testing.T, c config) {
		before := goleak.IgnoreCurrent()
		r := newRig(t, c)
		for i := range 20 {
			r.post(func(ctx context.Context) error { return r.call(ctx, nothing, executor.Dedicated()) }, executor.WithAffinity(i))
		}
		require.NoError(t, r.Shutdown(t.Context()))
		assert.EqualValues(t, 40, r.Stats().Completed)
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
			assert.ErrorIs(t, r.Post(ctx, r.never()), result.ErrShutdown) //nolint:testifylint // Require is for the test's own goroutine.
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
			assert.ErrorContains(t, r.WaitIdle(ctx), "wait for itself") //nolint:testifylint // Require is for the test's own goroutine.
			return r.Shutdown(ctx)
		})
		require.ErrorIs(t, r.Post(t.Context(), r.never()), result.ErrShutdown)
		first, second := r.beginShutdown(), r.beginShutdown()
		assert.Zero(t, len(first)+len(second))
		release()
		assert.NoError(t, errors.Join(<-first, <-second, r.Shutdown(ended(nil)), r.WaitIdle(t.Context())))
	})
}

func TestGuarantee11Shutdown_RefusalsDoNotProlongTheDrain(t *testing.T) {
	slow := hooks{ended: func(context.Context, executor.Info) { time.Sleep(time.Second) }}
	bubble(t, config{Observers: slow.only()}, func(t *testing.T, r *rig) {
		r.post(nothing)
		start := time.Now()
		done := r.beginShutdown()
		var clients sync.WaitGroup
		defer clients.Wait()
		for i := range 20 {
			clients.Go(func() {
				time.Sleep(time.Duration(i) * time.Second / 2)
				assert.ErrorIs(t, r.Post(t.Context(), r.never()), result.ErrShutdown)
			})
		}
		require.NoError(t, <-done)
		assert.Equal(t, time.Second, time.Since(start))
	})
}

func TestGuarantee11Shutdown_SubmittersRaceWithIt(t *testing.T) {
	opts := [][]executor.Option{nil, nil, {executor.WithKey("k")}, {executor.WithAffinity(1)}, {executor.Dedicated()}, {executor.AllowAfterStop()}}
	for round := range scaled(60, 10_000) {
		bubble(t, config{Workers: 1 + round%3, QueueCapacity: 1 + round%2*100, CancelOnShutdown: round%5 == 0}, func(t *testing.T, r *rig) {
			var accepted, ran atomic.Uint64
			count := func(ctx context.Context) error {
				ran.Add(1)
				return ctx.Err()
			}
			var submitters sync.WaitGroup
			for _, opts := range opts {
				submitters.Go(func() {
					for range 50 {
						if err := r.Post(t.Context(), count, opts...); err != nil {
							assert.ErrorIs(t, err, result.ErrShutdown)
							return
						}
						accepted.Add(1)
					}
				})
			}
			for range round % 8 {
				runtime.Gosched()
			}
			require.NoError(t, r.Shutdown(t.Context()))
			ranByThen := ran.Load()
			submitters.Wait()
			stats := r.Stats()
			assert.Equal(t, ranByThen, ran.Load())
			assert.Equal(t, accepted.Load(), stats.Completed+stats.Cancelled)
			if !r.Config().CancelOnShutdown {
				assert.Equal(t, accepted.Load(), ranByThen)
			}
		})
	}
}

func TestGuarantee11Shutdown_RefusesNewWorkAfterCancellingToo(t *testing.T) {
	eachBubble(t, config{CancelOnShutdown: true}, allWays, func(t *testing.T, r *rig, submit way) {
		require.NoError(t, r.Shutdown(t.Context()))
		for _, opt := range []executor.Option{{}, executor.WithTimeout(time.Hour)} {
			err := submit(t.Context(), r, r.never(), opt).wait(t.Context())
			require.ErrorIs(t, err, result.ErrRejected)
			require.ErrorIs(t, err, result.ErrShutdown)
		}
	})
}

func TestGuarantee11Shutdown_WaitsForAGoroutineThatOutlastsTheTasks(t *testing.T) {
	bubble(t, config{Workers: 1}, func(t *testing.T, r *rig) {
		local, err := executor.NewLocal(r.Executor, valued(nothing), func(int) error { return takes(time.Second)(t.Context()) })
		require.NoError(t, err)
		r.run(func(ctx context.Context) error { return errOf(ctx, local) })
		assert.Equal(t, time.Second, elapsed(func() { require.NoError(t, r.Shutdown(t.Context())) }))
	})
}

func TestGuarantee11Shutdown_DrainRefusesTheTasksOfAnotherExecutor(t *testing.T) {
	bubble(t, config{Workers: 1}, func(t *testing.T, r *rig) {
		r.hold()
		r.beginShutdown()
		err := newRig(t, tiny).call(t.Context(), func(ctx context.Context) error { return r.Post(ctx, r.never()) })
		assert.ErrorIs(t, err, result.ErrShutdown)
	})
}
