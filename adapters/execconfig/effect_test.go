package execconfig_test

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/waitstrategy"
)

// rig is an executor that was built from keys, on fake time.
type rig struct {
	*testing.T
	ex      *executor.Executor
	gate    chan struct{}
	release func()
}

func withRig(t *testing.T, keys string, test func(rig)) {
	t.Run(keys, func(t *testing.T) {
		config := mustRead(t, withKeys(keys))["default"]
		synctest.Test(t, func(t *testing.T) {
			ex, err := executor.New(config)
			require.NoError(t, err)
			gate := make(chan struct{})
			r := rig{t, ex, gate, sync.OnceFunc(func() { close(gate) })}
			defer func() {
				r.release()
				require.NoError(t, ex.Shutdown(t.Context()))
			}()
			test(r)
		})
	})
}

// hold posts n tasks that wait for release, and returns how many were accepted.
func (r rig) hold(n int, opts ...executor.Option) (accepted int) {
	for range n {
		if r.ex.Post(r.Context(), func(context.Context) error { <-r.gate; return nil }, opts...) == nil {
			accepted++
		}
		synctest.Wait()
	}
	return accepted
}

func (r rig) whichWorker(opts ...executor.Option) *result.Future[int] {
	defer synctest.Wait()
	return executor.Submit(r.Context(), r.ex, func(ctx context.Context) (int, error) {
		info, _ := executor.Current(ctx)
		return info.WorkerID, nil
	}, opts...)
}

// timeOf returns how long n empty tasks take.
func (r rig) timeOf(n int, opts ...executor.Option) time.Duration {
	start := time.Now()
	for range n {
		r.whichWorker(opts...)
	}
	require.NoError(r, r.ex.WaitIdle(r.Context()))
	return time.Since(start).Round(10 * time.Millisecond)
}

func TestWorkersLimitsRunningTasks(t *testing.T) {
	for keys, want := range map[string]int{"workers: 3": 3, "workers: 0": runtime.GOMAXPROCS(0), "": runtime.GOMAXPROCS(0)} {
		withRig(t, keys, func(r rig) {
			r.hold(want + 2)
			assert.Equal(r, want, r.ex.Stats().Active)
		})
	}
}

func TestPolicyPlacesTasks(t *testing.T) {
	// The workers of two plain tasks, and then of one with an affinity for 4.
	for name, want := range map[string][]int{
		"round_robin": {1, 2, 3}, "affinity": {1, 2, 4}, "least_loaded": {1, 1, 1}, "affinity_then_least_loaded": {1, 1, 4},
	} {
		withRig(t, "workers: 4, stealing: false, policy: "+name, func(r rig) {
			for i, affinity := range []int{0, 0, 4} {
				worker, err := r.whichWorker(executor.WithAffinity(affinity)).Get(r.Context())
				require.NoError(r, err)
				assert.Equal(r, want[i], worker, "task %d", i)
			}
		})
	}
}

func TestQueueOrdersTasks(t *testing.T) {
	for name, want := range map[string]string{
		"heap": "bca", "fifo": "abc", "lifo": "cba", "{name: deadline}": "cba",
		"{name: aging, step: 1h}": "bca", "{name: aging, step: 1ms}": "abc", "aging": "abc",
	} {
		withRig(t, "workers: 1, queue: "+name, func(r rig) {
			r.hold(1)
			order := ""
			post := func(label string, opts ...executor.Option) {
				require.NoError(r, r.ex.Post(r.Context(), func(context.Context) error { order += label; return nil }, opts...))
				<-time.After(time.Minute)
			}
			post("a", executor.WithPriority(executor.Low))
			post("b", executor.WithPriority(executor.High))
			post("c", executor.WithDeadline(time.Now().Add(time.Hour)))
			r.release()
			require.NoError(r, r.ex.WaitIdle(r.Context()))
			assert.Equal(r, want, order)
		})
	}
}

func TestWaitStrategyDecidesTheStep(t *testing.T) {
	const park, yield, spin = waitstrategy.StepPark, waitstrategy.StepYield, waitstrategy.StepSpin
	for name, want := range map[string][2]waitstrategy.Step{"park": {park, park}, "yield": {yield, yield}, "spin": {spin, spin}, "backoff": {spin, yield}} {
		withRig(t, "wait_strategy: "+name, func(r rig) {
			inForce := r.ex.Config().Wait
			assert.Equal(r, want, [2]waitstrategy.Step{inForce.Next(1), inForce.Next(70)})
		})
	}
}

func TestQueueCapacityBoundsTheBacklog(t *testing.T) {
	for capacity, want := range map[string]int{"3": 4, "null": 1025, "unbounded": 1100} {
		withRig(t, "workers: 1, when_full: reject, queue_capacity: "+capacity, func(r rig) { assert.Equal(r, want, r.hold(1100)) })
	}
}

func TestWhenFullDecidesTheOverflow(t *testing.T) {
	for action, want := range map[string]struct {
		status result.Status
		waits  time.Duration
	}{"block": {result.Completed, time.Second}, "reject": {result.Rejected, 0}, "caller_runs": {result.Completed, 0}} {
		withRig(t, "workers: 1, queue_capacity: 1, when_full: "+action, func(r rig) {
			r.hold(2)
			defer time.AfterFunc(time.Second, r.release).Stop()
			start := time.Now()
			assert.Equal(r, want.status, r.whichWorker().Status())
			assert.Equal(r, want.waits, time.Since(start))
		})
	}
}

func TestDefaultTimeoutEndsTasks(t *testing.T) {
	for timeout, want := range map[string]time.Duration{"90s": 90 * time.Second, "0s": time.Hour} {
		withRig(t, "default_timeout: "+timeout, func(r rig) {
			start := time.Now()
			<-executor.Submit(r.Context(), r.ex, func(ctx context.Context) (int, error) {
				select {
				case <-ctx.Done():
				case <-time.After(time.Hour):
				}
				return 0, ctx.Err()
			}).Done()
			assert.Equal(r, want, time.Since(start))
		})
	}
}

func TestDrainOnShutdownDecidesQueuedTasks(t *testing.T) {
	for drain, want := range map[bool]result.Status{true: result.Completed, false: result.Cancelled} {
		withRig(t, fmt.Sprint("workers: 1, drain_on_shutdown: ", drain), func(r rig) {
			r.ex.Pause()
			queued := r.whichWorker()
			require.NoError(r, r.ex.Shutdown(r.Context()))
			assert.Equal(r, want, queued.Status())
		})
	}
}

func TestStealingFreesATaskBehindAnother(t *testing.T) {
	for stealing, want := range map[bool]result.Status{true: result.Completed, false: result.Queued} {
		withRig(t, fmt.Sprint("workers: 2, policy: round_robin, stealing: ", stealing), func(r rig) {
			r.hold(1)
			r.whichWorker()
			behind := r.whichWorker()
			<-time.After(time.Second)
			assert.Equal(r, want, behind.Status())
		})
	}
}

func TestKeyLimitsBoundEachKey(t *testing.T) {
	const keys = "workers: 16, when_full: reject, key_limit: {running: 2, queued: 3}, keys: {Big.example.com: {running: 5}, 007: {queued: 1}}"
	for key, want := range map[string][2]int{"other": {2, 5}, "Big.example.com": {5, 8}, "big.example.com": {2, 5}, "007": {2, 3}} {
		withRig(t, keys, func(r rig) {
			accepted := r.hold(20, executor.WithKey(key))
			assert.Equal(r, want, [2]int{r.ex.Stats().Active, accepted}, key)
		})
	}
}

func TestRateLimitsSpaceTasks(t *testing.T) {
	withRig(t, "rate_limit: {per_second: 2, burst: 3}", func(r rig) { assert.Equal(r, 2*time.Second, r.timeOf(7)) })
	withRig(t, "rate_limit: {per_second: unbounded}", func(r rig) { assert.Nil(r, r.ex.Config().RateLimit) })
	const keys = "key_limit: {rate_limit: {per_second: 1}}, keys: {slow: {rate_limit: {per_second: 0.1}}, free: {rate_limit: {per_second: unbounded}}, wide: {running: 2}}"
	withRig(t, keys, func(r rig) {
		for key, want := range map[string]time.Duration{"": 0, "free": 0, "other": 2 * time.Second, "wide": 2 * time.Second, "slow": 20 * time.Second} {
			assert.Equal(r, want, r.timeOf(3, executor.WithKey(key)), key)
		}
		<-time.After(time.Minute) // The limiter forgets its keys.
	})
}
