package soak_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/queue"
	"github.com/heddle/heddle/waitstrategy"
)

const maxWorkers = 16

// rig is an executor and what it has reported.
type rig struct {
	*executor.Executor
	reports
}

func newRig(config executor.Config) (r *rig, err error) {
	r = new(rig)
	config.OnError = r.onError
	r.Executor, err = executor.New(config)
	return r, err
}

func below[N ~int | ~int8 | ~int64](n N) N { return rand.N(n) } //nolint:gosec // A load is no secret.

func oneOf[T any](choices ...T) T { return choices[below(len(choices))] }

func anyStrategy() waitstrategy.WaitStrategy {
	return oneOf(waitstrategy.Park, waitstrategy.Park, waitstrategy.Backoff, waitstrategy.Yield)()
}

func anyConfig() executor.Config {
	return executor.Config{
		Workers:          1 + below(maxWorkers),
		QueueCapacity:    oneOf(1, 2, 64, executor.Unbounded),
		CancelOnShutdown: oneOf(true, false),
		NoStealing:       below(4) == 0,
		Policy:           oneOf(policy.AffinityThenLeastLoaded, policy.Affinity, policy.LeastLoaded, policy.RoundRobin)(),
		Queue:            oneOf(queue.Heap(), queue.FIFO(), queue.LIFO(), queue.Deadline(), queue.Aging(time.Millisecond)),
		Wait:             anyStrategy(),
	}
}

// disturb does one thing to the executor under its load.
func (r *rig) disturb() (err error) {
	switch below(16) {
	case 0:
		r.Clear()
	case 1, 2, 3:
		r.Pause()
		runtime.Gosched()
		r.Resume()
	case 4, 5:
		err = errors.Join(r.SetPolicy(oneOf(policy.AffinityThenLeastLoaded, policy.LeastLoaded)()), r.SetWaitStrategy(anyStrategy()))
	case 6, 7, 8, 9:
		err = r.Resize(1 + below(maxWorkers))
	default:
		r.Stats()
	}
	return err
}

// round submits a task for each of entries from several goroutines, and audits
// them. With closing, the executor is shut down in the thick of it.
func (r *rig) round(entries []entry, closing bool) (t tally, err error) {
	before := r.Stats()
	var producers sync.WaitGroup
	for share := range slices.Chunk(entries, len(entries)/oneOf(1, 2, 4, 8)) {
		producers.Go(func() { r.produce(share) })
	}
	for range 2 {
		time.Sleep(below(time.Millisecond))
		err = errors.Join(err, r.disturb())
	}
	if closing {
		ctx, cancel := context.WithTimeout(context.Background(), below(time.Millisecond))
		defer cancel()
		_ = r.Shutdown(ctx) // it may cut tasks off, which the ledger shows
		err = errors.Join(err, r.Shutdown(context.Background()))
	}
	producers.Wait()
	err = errors.Join(err, r.WaitIdle(context.Background()))
	after := r.Stats()
	if err = errors.Join(err, t.audit(entries)); err == nil {
		err = t.balance(&r.reports, &before, &after)
	}
	return t, err
}
