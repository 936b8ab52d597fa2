package executor_test

import (
	"context"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	common "github.com/heddle/heddle/internal/bubble"
	"github.com/heddle/heddle/queue"
)

// heapSlack allows for warm buffers. Each test would leak more than this.
const heapSlack = 400 << 10

func liveHeap() int {
	runtime.GC() // a sync.Pool takes two collections to empty
	return int(common.LiveBytes())
}

// With a timer that repeats, the century would take for ever to pass. With a
// goroutine that spins, it would never begin.
func TestGuarantee12Tidy_IdleExecutorIsQuiet(t *testing.T) {
	underEachPlugin(t, config{Workers: 2, QueueCapacity: 1}, func(t *testing.T, r *rig) {
		for range 10 {
			r.post(func(ctx context.Context) error { return r.call(ctx, takes(time.Second), executor.WithKey("k")) })
		}
		before := r.idle()
		time.Sleep(100 * 365 * 24 * time.Hour)
		assert.Equal(t, before, r.Stats())
	})
}

func TestGuarantee12Tidy_WorkersStartOnDemand(t *testing.T) {
	before := runtime.NumGoroutine()
	r := newRig(t, config{Workers: 10_000})
	assert.LessOrEqual(t, runtime.NumGoroutine(), before)
	for range 20 {
		r.run(nothing)
		require.NoError(t, r.WaitIdle(t.Context()))
	}
	assert.Less(t, runtime.NumGoroutine(), before+10)
}

type payload [1 << 10]byte

func TestGuarantee12Tidy_FinishedClosureIsCollectable(t *testing.T) {
	each(t, map[string]bool{"run": false, "cleared": true}, func(t *testing.T, cleared bool) {
		eachBubble(t, config{Workers: 1}, allWays, func(t *testing.T, r *rig, submit way) {
			release := r.hold()
			data := new(payload)
			pointer := weak.Make(data)
			var kept context.Context
			got := submit(t.Context(), r, func(ctx context.Context) error {
				kept, data[0] = ctx, 1
				return nil
			})
			if cleared {
				r.Clear()
			}
			release()
			r.hold()
			runtime.GC()
			assert.Nil(t, pointer.Value())
			runtime.KeepAlive(kept)
			runtime.KeepAlive(got)
		})
	})
}

func TestGuarantee12Tidy_IdleExecutorKeepsNoResult(t *testing.T) {
	underEachPlugin(t, config{Workers: 2}, func(t *testing.T, r *rig) {
		var results list[weak.Pointer[payload]]
		produce := func(ctx context.Context) (*payload, error) {
			data := new(payload)
			results.Add(weak.Make(data))
			return data, ctx.Err()
		}
		for i := range 10 {
			executor.Submit(t.Context(), r.Executor, produce, executor.WithAffinity(i%3), executor.WithName("named"))
			r.run(func(ctx context.Context) error {
				_, err := executor.Submit(ctx, r.Executor, produce, executor.WithAffinity(i%3)).Get(ctx)
				return err
			})
		}
		r.idle()
		synctest.Wait()
		runtime.GC()
		for _, pointer := range results.All() {
			require.True(t, pointer.Value() == nil) //nolint:testifylint // Nil would print the payload.
		}
	})
}

// The cancelled task is still in the inbox when the last live one has left.
func TestGuarantee12Tidy_IdleExecutorKeepsNoTaskThatEndedOutOfTurn(t *testing.T) {
	type payloadKey struct{}
	underEachPlugin(t, config{Workers: 1}, func(t *testing.T, r *rig) {
		release, turn := r.hold(), make(chan struct{})
		for range 2 {
			r.post(func(context.Context) error { <-turn; return nil })
		}
		time.Sleep(time.Second) // after a tiny task, a worker would take the next two at once
		release()
		synctest.Wait()

		data := new(payload)
		pointer := weak.Make(data)
		executor.Start(context.WithValue(t.Context(), payloadKey{}, data), r.Executor, func(context.Context) (int, error) { return 0, nil }).Cancel()
		close(turn)
		r.idle()
		synctest.Wait()
		runtime.GC()
		require.True(t, pointer.Value() == nil) //nolint:testifylint // Nil would print the payload.
	})
}

func TestGuarantee12Tidy_TimeoutsFreeTheirMemory(t *testing.T) {
	r := newRig(t, config{Workers: 2})
	watch := func(ctx context.Context) error {
		ctx.Done()
		return nil
	}
	before := liveHeap()
	for i := range scaled(3_000, 1_000_000) {
		h := r.start(watch, executor.WithTimeout(time.Hour), executor.WithDeadline(time.Now().Add(time.Hour)), executor.WithCancellation(t.Context()))
		if h.Done(); i%2 == 0 {
			h.Cancel()
		}
	}
	r.idle()
	assert.Less(t, liveHeap()-before, heapSlack)
}

func TestGuarantee12Tidy_CancelledTasksDoNotPileUpBehindABusyWorker(t *testing.T) {
	each(t, map[string]executor.Option{"plain": {}, "urgent": executor.WithPriority(executor.High), "keyed": executor.WithKey("k")}, func(t *testing.T, opt executor.Option) {
		r := newRig(t, config{Workers: 1})
		r.hold(opt)
		r.post(nothing, opt)
		before := liveHeap()
		for range scaled(5_000, 1_000_000) {
			r.start(r.never(), opt).Cancel()
		}
		assert.Less(t, liveHeap()-before, heapSlack)
	})
}

type spanKey struct{}

func TestGuarantee12Tidy_TaskThatRepostsItselfUsesConstantMemory(t *testing.T) {
	tracer := hooks{started: func(ctx context.Context, _ executor.Info) context.Context {
		return context.WithValue(ctx, spanKey{}, new([64]byte))
	}}
	each(t, map[string][]executor.Observer{"plain": nil, "traced": {tracer, tracer}}, func(t *testing.T, observers []executor.Observer) {
		r := newRig(t, config{Workers: 2, Observers: observers})
		before, left := liveHeap(), scaled(10_000, 1_000_000)
		var again job
		again = func(ctx context.Context) error {
			if left--; left > 0 {
				return r.Post(ctx, again)
			}
			assert.Less(t, liveHeap()-before, heapSlack)
			assert.Equal(t, 7, ctx.Value(requestKey{}))
			return nil
		}
		require.NoError(t, r.Post(request(t.Context(), 7), again))
		r.idle()
		assert.Zero(t, left)
	})
}

// probe is a context that measures the stack of whoever asks it for a value.
type probe struct{ context.Context }

func (p probe) Value(key any) any {
	if key == (requestKey{}) {
		return runtime.Callers(0, make([]uintptr, 1<<14))
	}
	return p.Context.Value(key)
}

func TestGuarantee12Tidy_LookUpDoesNotGrowWithNesting(t *testing.T) {
	tracer := hooks{started: func(ctx context.Context, _ executor.Info) context.Context {
		return context.WithValue(ctx, spanKey{}, 1)
	}}
	bubble(t, config{Workers: 1, Observers: tracer.only()}, func(t *testing.T, r *rig) {
		frames := map[any]bool{}
		require.NoError(t, r.call(probe{t.Context()}, chain(200, func(ctx context.Context, _ int, next job) error {
			depth := make(chan any)
			go func() { depth <- ctx.Value(requestKey{}) }()
			frames[<-depth] = true
			return r.call(ctx, next)
		})))
		assert.Len(t, frames, 1)
	})
}

func TestGuarantee12Tidy_MemoryFromABurstIsGivenBack(t *testing.T) {
	each(t, queues, func(t *testing.T, q queue.Factory) {
		r := newRig(t, config{Workers: 2, QueueCapacity: executor.Unbounded, Queue: q})
		before := liveHeap()
		r.Pause()
		for range scaled(20_000, 1_000_000) {
			require.NoError(t, r.Post(t.Context(), nothing))
		}
		r.post(nothing, executor.WithPriority(executor.High))
		r.Resume()
		r.idle()
		assert.Less(t, liveHeap()-before, heapSlack)
	})
}

func TestGuarantee12Tidy_WorksInOneBubbleAfterAnother(t *testing.T) {
	for range 2 {
		bubble(t, config{}, func(t *testing.T, r *rig) {
			h := r.start(untilCancelled, executor.WithTimeout(time.Hour), executor.WithRetry(retries{2, time.Hour}))
			<-h.Done()
			<-h.Done()
			assert.Equal(t, 3*time.Hour, h.Duration())
		})
	}
}

// The burst is so long that even one pointer for each task would show.
func TestGuarantee12Tidy_BufferOfALongStreamIsGivenBack(t *testing.T) {
	r := newRig(t, config{Workers: 1, QueueCapacity: executor.Unbounded})
	before := liveHeap()
	r.Pause()
	_, err := r.PostAll(t.Context(), slices.Repeat([]job{nothing}, heapSlack/4))
	require.NoError(t, err)
	r.Resume()
	r.idle()
	assert.Less(t, liveHeap()-before, heapSlack)
}
