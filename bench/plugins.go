package main

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/queue"
	"github.com/heddle/heddle/ratelimit"
	"github.com/heddle/heddle/waitstrategy"
)

// pluginRows leaves out the default plugins, which every other row has.
func pluginRows() []row {
	with := func(name string, config executor.Config) row {
		return featureRow(name, beside(heddlePool(config), nil)...)
	}
	return []row{
		with("policy.LeastLoaded", executor.Config{Policy: policy.LeastLoaded()}),
		with("policy.RoundRobin", executor.Config{Policy: policy.RoundRobin()}),
		with("policy.Affinity", executor.Config{Policy: policy.Affinity()}),
		with("queue.FIFO", executor.Config{Queue: queue.FIFO()}),
		with("queue.LIFO", executor.Config{Queue: queue.LIFO()}),
		with("queue.Deadline", executor.Config{Queue: queue.Deadline()}),
		with("queue.Aging", executor.Config{Queue: queue.Aging(time.Millisecond)}),
		with("waitstrategy.Yield", executor.Config{Wait: waitstrategy.Yield()}),
		with("waitstrategy.Spin", executor.Config{Wait: waitstrategy.Spin()}),
		with("waitstrategy.Backoff", executor.Config{Wait: waitstrategy.Backoff()}),
		with("NoStealing", executor.Config{NoStealing: true}),
		featureRow("a rate limit that is never reached", beside(limitedPool, limitByHand)...),
		with("an observer that does nothing", executor.Config{Observers: []executor.Observer{blindObserver{}}}),
	}
}

// ampleRate is more tasks a second than any contender starts.
const ampleRate = 1e9

func limitedPool(t *trial, workers int, body func(int)) func(int) {
	limiter := must(ratelimit.New(ratelimit.Config{Total: ratelimit.Limit{PerSecond: ampleRate}}))
	return heddlePool(executor.Config{RateLimit: limiter})(t, workers, body)
}

func limitByHand(t *trial, body func(int)) func(int) {
	limiter := rate.NewLimiter(ampleRate, ampleRate/100)
	return func(i int) {
		t.check(limiter.Wait(t.ctx))
		body(i)
	}
}

type blindObserver struct{}

func (blindObserver) TaskStarted(ctx context.Context, _ executor.Info) context.Context { return ctx }
func (blindObserver) TaskEnded(context.Context, executor.Info)                         {}

// statsRow has a goroutine read the pool's figures without a pause.
func statsRow() row {
	heddle := func(t *trial, workers int, body func(int)) func(int) {
		ex := newExecutor(t, workers, executor.Config{})
		poll(t, func() { ex.Stats() })
		return poster(t, ex, body)
	}
	counters := func(t *trial, workers int, body func(int)) func(int) {
		p := newPond(t, workers)
		poll(t, func() {
			_ = p.SubmittedTasks() + p.WaitingTasks() + p.SuccessfulTasks() + p.FailedTasks() + p.DroppedTasks()
		})
		return func(i int) { t.check(p.Go(func() { body(i) })) }
	}
	r := featureRow("Post while Stats is read in a loop",
		entry[pool]{heddleName, "", ours, heddle},
		entry[pool]{"pond", "five counters", library, counters})
	r.ops = 100_000
	return r
}

// poll calls read over and over until the trial ends.
func poll(t *trial, read func()) {
	ctx, stop := context.WithCancel(context.Background())
	var wg sync.WaitGroup
	wg.Go(func() {
		for ctx.Err() == nil {
			read()
		}
	})
	t.cleanup(func() {
		stop()
		wg.Wait()
	})
}
