// Package migration_test runs the code of docs/migration.md. It is in this
// module because it imports the other libraries.
package migration_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/alitto/pond/v2"
	"github.com/panjf2000/ants/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/scope"
)

type fetcher = func(context.Context, string) error

func withErrgroup(ctx context.Context, _ *executor.Executor, urls []string, fetch fetcher) error {
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(10)
	for _, url := range urls {
		g.Go(func() error { return fetch(ctx, url) })
	}
	return g.Wait()
}

func withScope(ctx context.Context, ex *executor.Executor, urls []string, fetch fetcher) error {
	s := scope.New(ctx, ex, scope.WithLimit(10))
	for _, url := range urls {
		s.Go(ctx, func(ctx context.Context) error { return fetch(ctx, url) })
	}
	return s.Wait()
}

func withAnts(ctx context.Context, _ *executor.Executor, urls []string, fetch fetcher) error {
	pool, err := ants.NewPool(100)
	if err != nil {
		return err
	}
	defer pool.Release()
	var wg sync.WaitGroup
	defer wg.Wait()
	for _, url := range urls {
		wg.Add(1)
		if err := pool.Submit(func() { defer wg.Done(); _ = fetch(ctx, url) }); err != nil {
			wg.Done()
			return err
		}
	}
	return nil
}

func withPost(ctx context.Context, ex *executor.Executor, urls []string, fetch fetcher) error {
	for _, url := range urls {
		if err := ex.Post(ctx, func(ctx context.Context) error { return fetch(ctx, url) }); err != nil {
			return err
		}
	}
	return ex.WaitIdle(ctx)
}

func withPond(ctx context.Context, size func(context.Context) (int, error)) (int, error) {
	pool := pond.NewResultPool[int](100)
	defer pool.StopAndWait()
	return pool.SubmitErr(func() (int, error) { return size(ctx) }).Wait()
}

func withSubmit(ctx context.Context, ex *executor.Executor, size func(context.Context) (int, error)) (int, error) {
	return executor.Submit(ctx, ex, size).Get(ctx)
}

func withChannel(ctx context.Context, ex *executor.Executor, produce, consume func(context.Context, chan int) error) error {
	s, items := scope.New(ctx, ex), make(chan int)
	s.Go(ctx, func(ctx context.Context) error { defer close(items); return produce(ctx, items) }, executor.Dedicated())
	s.Go(ctx, func(ctx context.Context) error { return consume(ctx, items) }, executor.Dedicated())
	return s.Wait()
}

func forIO() (*executor.Executor, error) {
	return executor.New(executor.Config{Workers: 100})
}

func TestBothSidesDoTheSameWork(t *testing.T) {
	ctx := t.Context()
	ex, err := forIO()
	require.NoError(t, err)
	defer func() { assert.NoError(t, ex.Shutdown(ctx)) }()

	for _, fetchAll := range []func(context.Context, *executor.Executor, []string, fetcher) error{withErrgroup, withScope, withAnts, withPost} {
		var letters atomic.Int64
		require.NoError(t, fetchAll(ctx, ex, []string{"a", "bc"}, func(_ context.Context, url string) error {
			letters.Add(int64(len(url)))
			return nil
		}))
		assert.EqualValues(t, 3, letters.Load())
	}

	size := func(context.Context) (int, error) { return 7, nil }
	theirs, err := withPond(ctx, size)
	require.NoError(t, err)
	ours, err := withSubmit(ctx, ex, size)
	require.NoError(t, err)
	assert.Equal(t, []int{7, 7}, []int{theirs, ours})

	got := 0
	require.NoError(t, withChannel(ctx, ex,
		func(_ context.Context, items chan int) error { items <- 7; return nil },
		func(_ context.Context, items chan int) error { got = <-items; return nil }))
	assert.Equal(t, 7, got)
}
