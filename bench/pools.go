package main

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/alitto/pond/v2"
	"github.com/bytedance/gopkg/util/gopool"
	"github.com/panjf2000/ants/v2"
	concpool "github.com/sourcegraph/conc/pool"
	"golang.org/x/sync/errgroup"

	"github.com/heddle/heddle/executor"
)

// A pool starts, and stops when the trial is over. Each call of post hands it
// a fresh closure that calls body(i).
type pool func(t *trial, workers int, body func(int)) (post func(i int))

// allPools is everything that can run a task and forget it.
func allPools() []entry[pool] {
	return slices.Concat(mainPools(), []entry[pool]{
		{"ants", "", library, antsPool()},
		{"ants", "preallocated, no purge", library, antsPool(ants.WithPreAlloc(true), ants.WithDisablePurge(true))},
		{"gopool", "", library, goPool(1)},
		{"gopool", "scale threshold 32", library, goPool(32)},
		{"conc", "", library, concPool},
		{"errgroup", "", library, errgroupPool},
		{goroutinesName, "no limit", plain, goroutines},
	})
}

// mainPools is Heddle, the library that is usually fastest, and plain Go.
func mainPools() []entry[pool] {
	return []entry[pool]{
		{heddleName, "", ours, heddlePool(executor.Config{})},
		{"pond", "unbounded", library, pondPool()},
		{"pond", "unbounded, no recovery", library, pondPool(pond.WithoutPanicRecovery())},
		{"pond", "queue of 2048", library, pondPool(pond.WithQueueSize(2048))},
		channelEntry(1024),
		channelEntry(65536),
	}
}

func serialEntry() entry[pool] {
	return entry[pool]{serialName, "", plain, func(_ *trial, _ int, body func(int)) func(int) { return body }}
}

func newExecutor(t *trial, workers int, config executor.Config) *executor.Executor {
	config.Workers = workers
	config.OnError = func(_ context.Context, err error) { t.fail(err) }
	ex := must(executor.New(config))
	t.cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), t.patience)
		defer cancel()
		t.check(ex.Shutdown(ctx))
	})
	return ex
}

func heddlePool(config executor.Config, opts ...executor.Option) pool {
	return func(t *trial, workers int, body func(int)) func(int) {
		return poster(t, newExecutor(t, workers, config), body, opts...)
	}
}

func poster(t *trial, ex *executor.Executor, body func(int), opts ...executor.Option) func(int) {
	ctx := t.ctx
	return func(i int) {
		t.check(ex.Post(ctx, func(context.Context) error { body(i); return nil }, opts...))
	}
}

func newPond(t *trial, workers int, opts ...pond.Option) pond.Pool {
	p := pond.NewPool(workers, opts...)
	t.cleanup(p.StopAndWait)
	return p
}

func pondPool(opts ...pond.Option) pool {
	return func(t *trial, workers int, body func(int)) func(int) {
		p := newPond(t, workers, opts...)
		return func(i int) { t.check(p.Go(func() { body(i) })) }
	}
}

func antsPool(opts ...ants.Option) pool {
	return func(t *trial, workers int, body func(int)) func(int) {
		p := must(ants.NewPool(workers, opts...))
		t.cleanup(func() { t.check(p.ReleaseTimeout(t.patience)) })
		return func(i int) { t.check(p.Submit(func() { body(i) })) }
	}
}

func goPool(threshold int32) pool {
	return func(_ *trial, workers int, body func(int)) func(int) {
		p := gopool.NewPool("bench", int32(workers), &gopool.Config{ScaleThreshold: threshold}) //nolint:gosec // at most 10,000
		return func(i int) { p.Go(func() { body(i) }) }
	}
}

func concPool(t *trial, workers int, body func(int)) func(int) {
	p := concpool.New().WithMaxGoroutines(workers)
	t.cleanup(p.Wait)
	return func(i int) { p.Go(func() { body(i) }) }
}

func errgroupPool(t *trial, workers int, body func(int)) func(int) {
	var g errgroup.Group
	g.SetLimit(workers)
	t.cleanup(func() { t.check(g.Wait()) })
	return func(i int) { g.Go(func() error { body(i); return nil }) }
}

// newChannel returns a channel whose functions are called by several goroutines.
func newChannel(t *trial, workers, capacity int) chan<- func() {
	tasks := make(chan func(), capacity)
	var wg sync.WaitGroup
	for range workers {
		wg.Go(func() {
			for task := range tasks {
				task()
			}
		})
	}
	t.cleanup(func() {
		close(tasks)
		wg.Wait()
	})
	return tasks
}

func channelEntry(capacity int) entry[pool] {
	return entry[pool]{channelName, fmt.Sprint("buffer of ", capacity), plain, func(t *trial, workers int, body func(int)) func(int) {
		tasks := newChannel(t, workers, capacity)
		return func(i int) { tasks <- func() { body(i) } }
	}}
}

func goroutines(_ *trial, _ int, body func(int)) func(int) {
	return func(i int) { go func() { body(i) }() }
}
