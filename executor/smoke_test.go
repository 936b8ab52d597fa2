package executor_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
)

func TestNestedWorkFinishesAtEverySize(t *testing.T) {
	for _, workers := range []int{1, 2, 5} {
		for _, capacity := range []int{1, 1024} {
			for _, pin := range []int{0, 1} {
				t.Run(fmt.Sprint(workers, capacity, pin), func(t *testing.T) {
					ex, err := executor.New(executor.Config{Workers: workers, QueueCapacity: capacity})
					require.NoError(t, err)
					ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
					defer cancel()

					var fib func(n int) func(context.Context) (int, error)
					fib = func(n int) func(context.Context) (int, error) {
						return func(ctx context.Context) (int, error) {
							if n < 2 {
								return n, nil
							}
							a := executor.Submit(ctx, ex, fib(n-1), executor.WithAffinity(pin*n))
							b := executor.Submit(ctx, ex, fib(n-2))
							x, err := a.Get(ctx)
							if err != nil {
								return 0, err
							}
							y, err := b.Get(ctx)
							return x + y, err
						}
					}
					got, err := executor.Submit(ctx, ex, fib(18)).Get(ctx)
					require.NoError(t, err)
					require.Equal(t, 2584, got)

					var count atomic.Int64
					var tree func(depth int) func(context.Context) error
					tree = func(depth int) func(context.Context) error {
						return func(ctx context.Context) error {
							if depth == 0 {
								count.Add(1)
								return nil
							}
							return ex.Fork(ctx, tree(depth-1), tree(depth-1))
						}
					}
					require.NoError(t, tree(14)(ctx))
					for i := range 1 << 14 {
						require.NoError(t, ex.Post(ctx, tree(0), executor.WithKey([]string{"", "", "a", "b"}[i%4])))
					}
					require.NoError(t, ex.Shutdown(ctx))
					require.EqualValues(t, 1<<15, count.Load())
					stats := ex.Stats()
					require.Equal(t, stats.Submitted, stats.Completed)
				})
			}
		}
	}
}
