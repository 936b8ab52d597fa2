package scope_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/scope"
)

type intFuncs = []func(context.Context) (int, error)

func TestResultsAreInSubmissionOrder(t *testing.T) {
	on(t, workers(4), func(t *testing.T, ctx context.Context, ex *executor.Executor) {
		r := scope.NewResults[int](ctx, ex, scope.KeepGoing())
		r.Go(ctx, valueAfter(time.Hour, 1, nil))
		r.Go(ctx, valueAfter(time.Minute, 2, errBoom))
		r.Go(ctx, nil)
		r.Go(ctx, valueAfter(time.Second, 4, nil))
		values, err := r.Wait()
		assert.Equal(t, []int{1, 0, 0, 4}, values)
		require.ErrorIs(t, err, errBoom)
		require.ErrorContains(t, err, "fn is nil")

		r = scope.NewResults[int](ctx, ex)
		r.Go(ctx, valueAfter(time.Hour, 1, nil))
		r.Cancel(errOther)
		_, err = r.Wait()
		require.ErrorIs(t, err, errOther)
		require.Error(t, r.Context().Err())
	})
}

func TestFirst(t *testing.T) {
	on(t, workers(4), func(t *testing.T, ctx context.Context, ex *executor.Executor) {
		fns := intFuncs{valueAfter(0, 1, errBoom), valueAfter(time.Hour, 2, nil), valueAfter(time.Second, 3, nil)}
		start := time.Now()
		value, err := scope.First(ctx, ex, fns)
		require.NoError(t, err)
		assert.Equal(t, 3, value)
		assert.Equal(t, time.Second, time.Since(start), "the loser was not cancelled")

		value, err = scope.First(ctx, ex, fns, scope.WithLimit(1))
		require.NoError(t, err)
		assert.Equal(t, 2, value)

		_, err = scope.First(ctx, ex, intFuncs{valueAfter(0, 1, errBoom), valueAfter(time.Second, 2, errOther)})
		require.ErrorIs(t, err, errBoom)
		require.ErrorIs(t, err, errOther)

		_, err = scope.First(ctx, ex, append(fns, func(ctx context.Context) (int, error) { <-ctx.Done(); panic("loser") }))
		require.EqualError(t, err, "panic: loser")

		_, err = scope.First(ctx, ex, intFuncs{})
		require.ErrorContains(t, err, "at least one")
		_, err = scope.First(ctx, ex, append(fns, nil))
		require.ErrorContains(t, err, "fns[3] is nil")
	})
}

func submitAll(ctx context.Context, ex *executor.Executor, fns intFuncs) (futures []*result.Future[int]) {
	for _, fn := range fns {
		futures = append(futures, executor.Submit(ctx, ex, fn))
	}
	return futures
}

func TestAllAndAny(t *testing.T) {
	on(t, workers(4), func(t *testing.T, ctx context.Context, ex *executor.Executor) {
		futures := submitAll(ctx, ex, intFuncs{valueAfter(time.Hour, 1, nil), valueAfter(time.Minute, 0, errBoom), valueAfter(time.Second, 3, nil)})
		brief, cancel := context.WithTimeout(ctx, time.Millisecond)
		defer cancel()
		index, _, err := scope.Any(brief, futures...)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, -1, index)

		index, value, err := scope.Any(ctx, futures...)
		require.NoError(t, err)
		assert.Equal(t, []int{2, 3}, []int{index, value})

		values, err := scope.All(brief, futures...)
		require.EqualError(t, err, context.DeadlineExceeded.Error())
		assert.Equal(t, []int{0, 0, 3}, values)

		values, err = scope.All(ctx, futures...)
		require.EqualError(t, err, "scope: future 1: boom")
		assert.Equal(t, []int{1, 0, 3}, values)

		_, err = scope.All(ctx, append(futures, nil)...)
		require.ErrorContains(t, err, "futures[3] is nil")
		_, _, err = scope.Any[int](ctx)
		require.ErrorContains(t, err, "0 futures")
	})
}

func TestAllAndAnyInATaskOnOneWorker(t *testing.T) {
	on(t, tightest, func(t *testing.T, ctx context.Context, ex *executor.Executor) {
		fns := intFuncs{valueAfter(0, 1, nil), valueAfter(0, 1, nil), valueAfter(0, 1, nil)}
		sum, err := executor.Submit(ctx, ex, func(ctx context.Context) (int, error) {
			values, err := scope.All(ctx, submitAll(ctx, ex, fns)...)
			if err != nil {
				return 0, err
			}
			_, value, err := scope.Any(ctx, submitAll(ctx, ex, fns[:1])...)
			return values[0] + values[1] + values[2] + value, err
		}).Get(ctx)
		require.NoError(t, err)
		assert.Equal(t, 4, sum)
	})
}

func TestAnyAtItsLimit(t *testing.T) {
	futures := slices.Repeat([]*result.Future[int]{result.NewPromise[int]().Future()}, 1<<16)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err := scope.Any(ctx, futures[1:]...)
	require.ErrorIs(t, err, context.Canceled)
	_, _, err = scope.Any(ctx, futures...)
	require.ErrorContains(t, err, "65536 futures")
}
