package execnats_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/adapters/execnats"
	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

// eachCancellation runs test with each way to start a task and then cancel it.
func eachCancellation(t *testing.T, test func(r *rig, start func(...executor.Option) (*result.Future[int], func()))) {
	t.Parallel()
	for _, how := range []string{"handle", "duplicate's handle", "context", "WithCancellation"} {
		t.Run(how, func(t *testing.T) {
			r := newRig(t, execnats.Config{})
			test(r, func(opts ...executor.Option) (*result.Future[int], func()) {
				ctx, cancel := context.WithCancel(r.ctx)
				t.Cleanup(cancel)
				switch how {
				case "context":
					return double.Submit(ctx, r.fleet, 1, opts...), cancel
				case "WithCancellation":
					return double.Submit(r.ctx, r.fleet, 1, append(opts, executor.WithCancellation(ctx))...), cancel
				case "handle":
					h := double.Start(r.ctx, r.fleet, 1, opts...)
					return h.Future(), func() { require.NoError(t, h.Cancel(r.ctx)) }
				}
				opts = append(opts, execnats.WithIdempotencyKey("k"))
				first, second := double.Submit(r.ctx, r.fleet, 1, opts...), double.Start(r.ctx, r.open(), 1, opts...)
				return first, func() { require.NoError(t, second.Cancel(r.ctx)) }
			})
		})
	}
}

func (r *rig) cancelled(future *result.Future[int]) {
	r.Helper()
	_, err := future.Get(r.ctx)
	require.ErrorIs(r, err, context.Canceled)
	require.Equal(r, result.Cancelled, future.Status())
}

func TestCancelRemovesAQueuedTask(t *testing.T) {
	eachCancellation(t, func(r *rig, start func(...executor.Option) (*result.Future[int], func())) {
		future, cancel := start()
		cancel()
		r.cancelled(future)
		assert.Zero(r, r.stored("TASKS"))
	})
}

func TestCancelRemovesADelayedTask(t *testing.T) {
	eachCancellation(t, func(r *rig, start func(...executor.Option) (*result.Future[int], func())) {
		r.serve(1, double.Handler(doubling))
		future, cancel := start(execnats.WithDelay(time.Hour))
		r.expect(4, double.Submit(r.ctx, r.fleet, 2)) // so the first has been fetched
		cancel()
		r.cancelled(future)
		r.drained()
	})
}

func TestCancelEndsARunningTask(t *testing.T) {
	eachCancellation(t, func(r *rig, start func(...executor.Option) (*result.Future[int], func())) {
		g := newGate()
		w := r.serve(1, g.handler())
		future, cancel := start()
		receive(r, g.started)
		cancel()
		require.ErrorIs(r, receive(r, g.cut), context.Canceled)
		r.cancelled(future)
		require.NoError(r, w.Stop(r.ctx))
		assert.Zero(r, r.stored("TASKS"))
		assert.Empty(r, g.started)
		assert.Empty(r, r.letters())
	})
}

func TestRunningTaskEndsThoughTheCancelMessageIsLost(t *testing.T) {
	r := newRig(t, execnats.Config{AckWait: time.Second})
	g := newGate()
	r.serve(1, g.handler())
	h := double.Start(r.ctx, r.fleet, 1)
	receive(r, g.started)
	_, err := r.js.Publish(r.ctx, "heddle.out.ended."+h.ID(), []byte(`{"v":1,"status":"cancelled","error":"context canceled"}`))
	require.NoError(t, err)
	require.ErrorIs(t, receive(r, g.cut), context.Canceled)
	r.cancelled(h.Future())
	r.drained()
}

func TestCancelRacingWithTheRunGivesOneEnding(t *testing.T) {
	r := newRig(t, execnats.Config{})
	r.serve(2, double.Handler(doubling))
	other := r.open()
	for n := range 100 {
		key := execnats.WithIdempotencyKey(string(rune('a' + n)))
		watcher, h := double.Submit(r.ctx, other, n, key), double.Start(r.ctx, r.fleet, n, key)
		require.NoError(t, h.Cancel(r.ctx))
		require.True(t, h.Status().Final())
		receive(r, watcher.Done())
		require.Equal(t, h.Status(), watcher.Status())
	}
	r.drained()
}

func TestDeadlineEndsATaskThatNobodyFetches(t *testing.T) {
	r := newRig(t, execnats.Config{})
	past := executor.WithDeadline(time.Now())
	future := double.Submit(r.ctx, r.fleet, 1, past)
	_, err := future.Get(r.ctx)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.Equal(t, result.TimedOut, future.Status())
	assert.Zero(t, r.stored("TASKS"))

	r.post(1, past, execnats.WithDelay(time.Hour))
	g := openGate()
	r.serve(1, g.handler())
	r.drained()
	assert.Empty(t, g.started)
	assert.Empty(t, r.letters())
	assert.Contains(t, r.reports(), "was dropped")
}

func TestDetachedTaskEndsAtTheDeadlineOfItsCancellation(t *testing.T) {
	r := newRig(t, execnats.Config{})
	ctx := newExpiring(r.ctx)
	future := double.Submit(ctx, r.fleet, 1, executor.Detached(), executor.WithCancellation(ctx))
	close(ctx.done)
	_, err := future.Get(r.ctx)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.Equal(t, result.TimedOut, future.Status())
}

// expiring is a context that runs out of time when the test says so.
type expiring struct {
	context.Context
	done chan struct{}
}

func newExpiring(parent context.Context) expiring {
	return expiring{context.WithoutCancel(parent), make(chan struct{})}
}

func (c expiring) Done() <-chan struct{} { return c.done }

func (c expiring) Err() error {
	select {
	case <-c.done:
		return context.DeadlineExceeded
	default:
		return nil
	}
}

func TestContextThatCannotBeComparedCancels(t *testing.T) {
	r := newRig(t, execnats.Config{})
	ctx, cancel := context.WithCancel(r.ctx)
	future := double.Submit(struct {
		context.Context
		tags []string
	}{Context: ctx}, r.fleet, 1)
	cancel()
	r.cancelled(future)
}
