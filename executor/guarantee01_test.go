package executor_test

import (
	"context"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/waitstrategy"
)

func TestGuarantee01OneEnding_FutureStatsAndObserverAgree(t *testing.T) {
	type ending struct {
		fn     job
		opts   []executor.Option
		status result.Status
		err    error
	}
	endings := map[string]ending{
		"returns":   {nothing, nil, result.Completed, nil},
		"fails":     {fails, nil, result.Failed, errBoom},
		"panics":    {panics, nil, result.Failed, errBoom},
		"exits":     {exits, nil, result.Failed, result.ErrGoexit},
		"times out": {untilCancelled, []executor.Option{executor.WithTimeout(time.Second)}, result.TimedOut, context.DeadlineExceeded},
		"cancelled": {nothing, []executor.Option{executor.WithCancellation(ended(errCause))}, result.Cancelled, errCause},
		"refused":   {nothing, []executor.Option{executor.Dedicated(), executor.WithKey("k")}, result.Rejected, result.ErrRejected},
	}
	each(t, allWays, func(t *testing.T, submit way) {
		each(t, endings, func(t *testing.T, want ending) {
			var seen list[executor.Info]
			bubble(t, config{Observers: recordEndings(&seen)}, func(t *testing.T, r *rig) {
				got := submit(t.Context(), r, want.fn, want.opts...)
				err := got.wait(t.Context())
				require.ErrorIs(t, err, want.err)
				if got.status != nil {
					assert.Equal(t, want.status, got.status())
				}
				stats := r.idle()
				assert.EqualValues(t, 1, stats.Submitted)
				assert.EqualValues(t, 1, countOf(stats.Counts, want.status))
				require.Len(t, seen.All(), 1)
				assert.Equal(t, want.status, seen.All()[0].Status)
				assert.Equal(t, err, seen.All()[0].Err)
			})
		})
	})
}

func TestGuarantee01OneEnding_NoFutureStaysPending(t *testing.T) {
	sweeps := map[string]func(*rig){
		"Clear":    func(r *rig) { assert.Equal(r.t, 4, r.Clear()) },
		"Shutdown": func(r *rig) { assert.Error(r.t, r.Shutdown(ended(nil))) },
	}
	each(t, allWays, func(t *testing.T, submit way) {
		eachBubble(t, config{Workers: 1}, sweeps, func(t *testing.T, r *rig, sweep func(*rig)) {
			ctx := t.Context()
			napping := submit(ctx, r, fails, executor.WithRetry(retries{2, time.Hour}))
			synctest.Wait()
			r.hold(executor.WithKey("k"))
			queued := submit(ctx, r, r.never())
			pinned := submit(ctx, r, r.never(), executor.WithAffinity(1))
			held := submit(ctx, r, r.never(), executor.WithKey("k"))
			sweep(r)
			assert.EqualValues(t, 4, r.Stats().Cancelled)
			for _, got := range []receipt{napping, queued, pinned, held} {
				require.ErrorIs(t, got.wait(ctx), context.Canceled)
			}
		})
	})
}

func TestGuarantee01OneEnding_CallbackThatExitsStrandsNoOtherTask(t *testing.T) {
	sweeps := map[string]func(*rig){
		"Clear":    func(r *rig) { r.Clear() },
		"Shutdown": func(r *rig) { _ = r.Shutdown(ended(nil)) },
	}
	eachBubble(t, config{Workers: 1}, sweeps, func(t *testing.T, r *rig, sweep func(*rig)) {
		r.hold()
		for range 3 {
			r.post(r.never(), executor.OnDone(func(error) { runtime.Goexit() }))
		}
		go sweep(r)
		synctest.Wait()
		assert.EqualValues(t, 3, r.Stats().Cancelled)
	})
}

func TestGuarantee01OneEnding_WaitIdleWaitsForObserversAndCallbacks(t *testing.T) {
	var calls list[string]
	slow := func(name string) {
		time.Sleep(time.Second)
		calls.Add(name)
	}
	bubble(t, config{
		Observers: hooks{ended: func(context.Context, executor.Info) { slow("observer") }}.only(),
		OnError:   func(context.Context, error) { slow("OnError") },
	}, func(t *testing.T, r *rig) {
		r.post(fails, executor.OnDone(func(error) { slow("OnDone") }))
		assert.False(t, r.Idle())
		r.idle()
		assert.True(t, r.Idle())
		assert.Equal(t, []string{"observer", "OnError", "OnDone"}, calls.All())
	})
}

func TestGuarantee01OneEnding_CancelRacesWithStartAndEnd(t *testing.T) {
	var seen list[executor.Info]
	r := newRig(t, config{Workers: 2, Observers: recordEndings(&seen)})
	handles := map[uint64]*executor.Handle[int]{}
	for i := range scaled(2_000, 500_000) {
		h := r.start(func(ctx context.Context) error { return ctx.Err() })
		for range i % 4 {
			runtime.Gosched()
		}
		h.Cancel()
		handles[h.ID()] = h
	}
	stats := r.idle()

	require.Len(t, seen.All(), len(handles))
	counts := map[result.Status]uint64{}
	for _, info := range seen.All() {
		h := handles[info.TaskID]
		delete(handles, info.TaskID)
		require.Equal(t, h.Status(), info.Status)
		require.Equal(t, errOf(t.Context(), h), info.Err)
		counts[info.Status]++
	}
	assert.Equal(t, stats.Completed, counts[result.Completed])
	assert.Equal(t, stats.Cancelled, counts[result.Cancelled])
	assert.Zero(t, stats.Failed)
}

// A lost wake-up leaves every goroutine of the bubble blocked, which fails it.
func TestGuarantee01OneEnding_TaskArrivesAsTheWorkerGoesToSleep(t *testing.T) {
	each(t, waits, func(t *testing.T, wait waitstrategy.WaitStrategy) {
		bubble(t, config{Workers: 1, Wait: wait}, func(t *testing.T, r *rig) {
			ran := make(chan struct{}, 1)
			fn := func(context.Context) error {
				ran <- struct{}{}
				return nil
			}
			rounds := scaled(1_000, 1_000_000)
			for i := range rounds {
				if i%8 == 0 {
					r.post(fn, executor.WithAffinity(1))
				} else {
					r.post(fn)
				}
				<-ran
			}
			assert.EqualValues(t, rounds, r.idle().Completed)
		})
	})
}

func TestGuarantee01OneEnding_WaitIdleWaitsForAnEndingOnNoWorker(t *testing.T) {
	slow := hooks{ended: func(context.Context, executor.Info) { time.Sleep(time.Second) }}
	bubble(t, config{Observers: slow.only()}, func(t *testing.T, r *rig) {
		r.Pause()
		go r.start(r.never()).Cancel()
		synctest.Wait()
		assert.Equal(t, time.Second, elapsed(func() { r.idle() }))
	})
}
