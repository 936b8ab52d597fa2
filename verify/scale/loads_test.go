package scale_test

import (
	"context"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/scope"
)

// load is n of something at once. Its run calls atPeak while all n are there.
type load struct {
	name          string
	reduced, full int
	config        func(n int) executor.Config
	run           func(t *testing.T, ex *executor.Executor, n int, atPeak func())
	mostBytes     float64 // for each item; 0: no limit
	keptEach      int     // what an item may leave behind
	goroutines    bool    // each item has one
}

const plainTaskBytes = 160

var loads = []load{
	{name: "queued tasks", reduced: 200_000, full: 10_000_000, config: unbounded, run: post, mostBytes: plainTaskBytes},
	{name: "queued futures", reduced: 100_000, full: 10_000_000, config: unbounded, run: submit, mostBytes: plainTaskBytes},
	{name: "tasks in one scope", reduced: 100_000, full: 1_000_000, config: unbounded, run: fillScope, mostBytes: plainTaskBytes},
	// A worker keeps its queue and its statistics.
	{name: "workers", reduced: 2000, full: 10_000, config: wide, run: occupyWorkers, goroutines: true, keptEach: 1024},
	{name: "blocked submitters", reduced: 4000, full: 100_000, config: tightest, run: block, goroutines: true},
	{name: "nested futures", reduced: 10_000, full: 100_000, config: tightest, run: nest(throughFuture)},
	{name: "nested scopes", reduced: 10_000, full: 100_000, config: tightest, run: nest(throughScope)},
}

func unbounded(int) executor.Config {
	return executor.Config{Workers: 2, QueueCapacity: executor.Unbounded}
}
func wide(n int) executor.Config   { return executor.Config{Workers: n} }
func tightest(int) executor.Config { return executor.Config{Workers: 1, QueueCapacity: 1} }

func nothing(context.Context) error { return nil }

// occupy keeps every worker busy until release is called.
func occupy(t *testing.T, ex *executor.Executor) (release func()) {
	var started sync.WaitGroup
	done := make(chan struct{})
	for range ex.Workers() {
		started.Add(1)
		require.NoError(t, ex.Post(t.Context(), func(context.Context) error { started.Done(); <-done; return nil }))
	}
	started.Wait()
	return func() { close(done) }
}

func occupyWorkers(t *testing.T, ex *executor.Executor, _ int, atPeak func()) {
	defer occupy(t, ex)()
	atPeak()
}

// queueUp calls add n times behind busy workers.
func queueUp(t *testing.T, ex *executor.Executor, n int, atPeak, add func()) {
	defer occupy(t, ex)()
	for range n {
		add()
	}
	assert.Equal(t, n, ex.Pending())
	atPeak()
}

func post(t *testing.T, ex *executor.Executor, n int, atPeak func()) {
	queueUp(t, ex, n, atPeak, func() { _ = ex.Post(context.Background(), nothing) })
}

func submit(t *testing.T, ex *executor.Executor, n int, atPeak func()) {
	queueUp(t, ex, n, atPeak, func() {
		executor.Submit(context.Background(), ex, func(context.Context) (int, error) { return 1, nil })
	})
}

func fillScope(t *testing.T, ex *executor.Executor, n int, atPeak func()) {
	ctx := t.Context()
	group := scope.New(ctx, ex)
	queueUp(t, ex, n, atPeak, func() { group.Go(ctx, nothing) })
	require.NoError(t, group.Wait())
}

func block(t *testing.T, ex *executor.Executor, n int, atPeak func()) {
	var submitters sync.WaitGroup
	defer submitters.Wait()
	defer occupy(t, ex)()
	for range n + 1 { // the queue has room for one
		submitters.Go(func() { _ = ex.Post(context.Background(), nothing) })
	}
	for ex.Stats().Blocked < n {
		runtime.Gosched()
	}
	atPeak()
}

// descent runs child as a task and waits for it.
type descent func(ctx context.Context, ex *executor.Executor, child func(context.Context) error) error

func throughFuture(ctx context.Context, ex *executor.Executor, child func(context.Context) error) error {
	_, err := executor.Submit(ctx, ex, func(ctx context.Context) (int, error) { return 0, child(ctx) }).Get(ctx)
	return err
}

func throughScope(ctx context.Context, ex *executor.Executor, child func(context.Context) error) error {
	group := scope.New(ctx, ex)
	group.Go(ctx, child)
	return group.Wait()
}

func nest(descend descent) func(*testing.T, *executor.Executor, int, func()) {
	return func(t *testing.T, ex *executor.Executor, n int, atPeak func()) {
		var level func(context.Context) error
		level = func(ctx context.Context) error {
			if n--; n == 0 {
				atPeak()
				return nil
			}
			return descend(ctx, ex, level)
		}
		require.NoError(t, descend(t.Context(), ex, level))
	}
}
