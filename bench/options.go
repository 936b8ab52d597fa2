package main

import (
	"context"
	"time"

	"github.com/heddle/heddle/executor"
)

// A wrapper does by hand, around each task, what a feature of Heddle does.
type wrapper func(t *trial, body func(int)) func(int)

func (w wrapper) around(open pool) pool {
	return func(t *trial, workers int, body func(int)) func(int) { return open(t, workers, w(t, body)) }
}

// beside sets heddle beside pond and a channel pool. Their tasks are wrapped in
// byHand, or are bare if that is nil because they have nothing of the kind.
func beside(heddle pool, byHand wrapper) []entry[pool] {
	entries := mainPools()
	entries[0].value = heddle
	for i := 1; i < len(entries) && byHand != nil; i++ {
		entries[i].setting += ", by hand"
		entries[i].value = byHand.around(entries[i].value)
	}
	return entries
}

// featureRow is a stream of tiny tasks, with no target.
func featureRow(name string, entries ...entry[pool]) row {
	return row{name, "task", 20_000, target{against: bestOther}, enter(stream(1, cores(), nil), entries...)}
}

func optionRow(name string, byHand wrapper, opts ...executor.Option) row {
	return featureRow(name, beside(heddlePool(executor.Config{}, opts...), byHand)...)
}

func optionRows() []row {
	const ample = time.Hour
	timeout := func(t *trial, body func(int)) func(int) {
		return func(i int) {
			_, cancel := context.WithTimeout(t.ctx, ample)
			defer cancel()
			body(i)
		}
	}
	return []row{
		optionRow("no option", nil),
		optionRow("WithPriority", nil, executor.WithPriority(executor.High)),
		optionRow("WithTimeout", timeout, executor.WithTimeout(ample)),
		featureRow("WithTimeout, task calls Done", beside(watchingPool(ample), watchByHand(ample))...),
		featureRow("DefaultTimeout", beside(heddlePool(executor.Config{DefaultTimeout: ample}), timeout)...),
		optionRow("WithDeadline", timeout, executor.WithDeadline(time.Now().Add(24*ample))),
		featureRow("WithCancellation", beside(tiedPool, checkByHand)...),
		featureRow("WithAffinity",
			entry[pool]{heddleName, "", ours, heddlePool(executor.Config{}, executor.WithAffinity(1))},
			entry[pool]{"channel of one worker", "", plain, oneWorker}),
		featureRow("WithKey, one key",
			entry[pool]{heddleName, "", ours, heddlePool(executor.Config{}, executor.WithKey("key"))},
			entry[pool]{"channel of one worker", "", plain, oneWorker}),
		optionRow("WithName", nil, executor.WithName("task")),
		optionRow("WithFlags", nil, executor.WithFlags(1)),
		optionRow("WithWhenFull", nil, executor.WithWhenFull(executor.Block)),
		optionRow("WithRetry, no failure", nil, executor.WithRetry(retryAtOnce{})),
		optionRow("Detached", nil, executor.Detached()),
		optionRow("AllowAfterStop", nil, executor.AllowAfterStop()),
		optionRow("NewTrace", nil, executor.NewTrace()),
		optionRow("OnDone", nil, executor.OnDone(func(error) {})),
		featureRow("Dedicated",
			entry[pool]{heddleName, "", ours, heddlePool(executor.Config{}, executor.Dedicated())},
			entry[pool]{goroutinesName, "", plain, goroutines}),
		optionRow("name, priority and timeout", timeout,
			executor.WithName("task"), executor.WithPriority(executor.High), executor.WithTimeout(ample)),
		featureRow("PostAll, 64 at a time", beside(batchPool, nil)...),
	}
}

type retryAtOnce struct{}

func (retryAtOnce) Delay(attempt int, _ error) (time.Duration, bool) { return 0, attempt < 3 }

func oneWorker(t *trial, _ int, body func(int)) func(int) {
	return channelEntry(1024).value(t, 1, body)
}

// unlessDone runs a task that asks for its context's channel, as I/O does.
func unlessDone(ctx context.Context, body func(int), i int) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	default:
		body(i)
		return nil
	}
}

func watchingPool(timeout time.Duration) pool {
	return func(t *trial, workers int, body func(int)) func(int) {
		ex := newExecutor(t, workers, executor.Config{})
		return func(i int) {
			t.check(ex.Post(t.ctx, func(ctx context.Context) error { return unlessDone(ctx, body, i) }, executor.WithTimeout(timeout)))
		}
	}
}

func watchByHand(timeout time.Duration) wrapper {
	return func(t *trial, body func(int)) func(int) {
		return func(i int) {
			ctx, cancel := context.WithTimeout(t.ctx, timeout)
			defer cancel()
			t.check(unlessDone(ctx, body, i))
		}
	}
}

func tiedPool(t *trial, workers int, body func(int)) func(int) {
	ctx, cancel := context.WithCancel(t.ctx)
	t.cleanup(cancel)
	return heddlePool(executor.Config{}, executor.WithCancellation(ctx))(t, workers, body)
}

func checkByHand(t *trial, body func(int)) func(int) {
	ctx, cancel := context.WithCancel(t.ctx)
	t.cleanup(cancel)
	return func(i int) {
		if ctx.Err() == nil {
			body(i)
		}
	}
}

// batchPool serves a single producer.
func batchPool(t *trial, workers int, body func(int)) func(int) {
	ex, batch := newExecutor(t, workers, executor.Config{}), make([]func(context.Context) error, 0, 64)
	return func(i int) {
		batch = append(batch, func(context.Context) error { body(i); return nil })
		if len(batch) == cap(batch) || i == t.ops-1 {
			t.value(ex.PostAll(t.ctx, batch))
			batch = batch[:0]
		}
	}
}
