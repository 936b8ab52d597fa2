package parallel_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/parallel"
	"github.com/heddle/heddle/scope"
)

// property checks test with drawn executors, sizes and options. -rapid.seed
// overrides the seed.
func property(t *testing.T, maxSize int, test func(t *rapid.T, ex *executor.Executor, n int, opts []parallel.Option)) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		require.NoError(t, seed.Set("1"))
	}
	executors := []*executor.Executor{newExecutor(t, 1), newExecutor(t, 2), newExecutor(t, 7)}
	rapid.Check(t, func(t *rapid.T) {
		var opts []parallel.Option
		if rapid.Bool().Draw(t, "has grain") {
			opts = append(opts, parallel.WithGrain(rapid.IntRange(1, 300).Draw(t, "grain")))
		}
		if rapid.Bool().Draw(t, "has limit") {
			opts = append(opts, parallel.WithLimit(rapid.IntRange(1, 9).Draw(t, "limit")))
		}
		test(t, executors[rapid.IntRange(0, 2).Draw(t, "executor")], rapid.IntRange(0, maxSize).Draw(t, "n"), opts)
	})
}

func TestEachItemIsVisitedOnce(t *testing.T) {
	property(t, 30_000, func(t *rapid.T, ex *executor.Executor, n int, opts []parallel.Option) {
		loop := loops[rapid.SampledFrom(slices.Sorted(maps.Keys(loops))).Draw(t, "loop")]
		visits := make([]int, n)
		require.NoError(t, loop(t.Context(), ex, n, func(_ context.Context, i int) error { visits[i]++; return nil }, opts...))
		require.Equal(t, -1, slices.IndexFunc(visits, func(count int) bool { return count != 1 }))
	})
}

func TestMapAndMapSeqEqualTheSerialMap(t *testing.T) {
	property(t, 2000, func(t *rapid.T, ex *executor.Executor, n int, opts []parallel.Option) {
		want := indexes(n)
		for i := range want {
			want[i] *= 2
		}
		got, err := parallel.Map(t.Context(), ex, indexes(n), double, opts...)
		require.NoError(t, err)
		require.True(t, slices.Equal(want, got))

		opts = append(opts, parallel.WithWindow(rapid.IntRange(1, 100).Draw(t, "window")))
		got, errs := collect(parallel.MapSeq(t.Context(), ex, upTo(n), double, opts...))
		require.Empty(t, errs)
		require.True(t, slices.Equal(want, got))

		got, errs = collect(parallel.MapSeq(t.Context(), ex, upTo(n), double, append(opts, parallel.Unordered())...))
		require.Empty(t, errs)
		slices.Sort(got)
		require.True(t, slices.Equal(want, got))
	})
}

func TestReduceUsesInitOnceAndKeepsTheOrder(t *testing.T) {
	property(t, 2000, func(t *rapid.T, ex *executor.Executor, n int, opts []parallel.Option) {
		digits := func(_ context.Context, lo, hi int) (text []byte, _ error) {
			for i := lo; i < hi; i++ {
				text = strconv.AppendInt(text, int64(i), 10)
			}
			return text, nil
		}
		want, _ := digits(t.Context(), 0, n)
		got, err := parallel.Reduce(t.Context(), ex, n, []byte("init"), digits, func(a, b []byte) []byte { return append(a, b...) }, opts...)
		require.NoError(t, err)
		require.Equal(t, "init"+string(want), string(got))
	})
}

func TestAFloatingPointSumIsTheSameEverywhere(t *testing.T) {
	sums := map[uint64]bool{}
	for workers := 1; workers <= 12; workers++ {
		sum, err := parallel.Reduce(t.Context(), newExecutor(t, workers), 100_003, 0.1, func(_ context.Context, lo, hi int) (sum float64, _ error) {
			for i := lo; i < hi; i++ {
				sum += math.Tan(float64(i))
			}
			return sum, nil
		}, func(a, b float64) float64 { return a + b })
		require.NoError(t, err)
		sums[math.Float64bits(sum)] = true
	}
	require.Len(t, sums, 1)
}

func TestFindEqualsTheSerialSearch(t *testing.T) {
	property(t, 50_000, func(t *rapid.T, ex *executor.Executor, n int, opts []parallel.Option) {
		const plain, matches, fails = 0, 1, 2
		items := make([]int, n+1)
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, n), 0, 5).Draw(t, "marked") {
			items[n-i] = rapid.IntRange(matches, fails).Draw(t, "mark")
		}
		got, err := parallel.Find(t.Context(), ex, items, func(_ context.Context, item int) (bool, error) {
			if item == fails {
				return false, errBoom
			}
			return item == matches, nil
		}, opts...)
		want := slices.IndexFunc(items, func(item int) bool { return item != plain })
		if want >= 0 && items[want] == fails {
			require.ErrorIs(t, err, errBoom)
			want = -1
		} else {
			require.NoError(t, err)
		}
		require.Equal(t, want, got)
	})
}

func TestSortEqualsTheSerialSort(t *testing.T) {
	property(t, 12_000, func(t *rapid.T, ex *executor.Executor, n int, opts []parallel.Option) {
		items := shaped(rapid.SampledFrom(slices.Sorted(maps.Keys(shapes))).Draw(t, "shape"), n)
		want := slices.Sorted(slices.Values(items))
		done := 0
		opts = append(opts, parallel.WithProgress(func(sorted, _ int) { done = sorted }))
		require.NoError(t, parallel.SortFunc(t.Context(), ex, items, cmp.Compare, opts...))
		require.True(t, slices.Equal(want, items))
		require.Equal(t, n, done)
	})
}

// With one worker and a capacity of one, a wait that kept its place would be a
// deadlock.
func TestEverythingNestsInEverything(t *testing.T) {
	forms := maps.Clone(loops)
	forms["Join"] = func(ctx context.Context, ex *executor.Executor, _ int, body itemFunc, _ ...parallel.Option) error {
		return parallel.Join(ctx, ex,
			func(ctx context.Context) error { return body(ctx, 0) },
			func(ctx context.Context) error { return overRange(ctx, 1, 3, body) })
	}
	forms["scope"] = func(ctx context.Context, ex *executor.Executor, n int, body itemFunc, _ ...parallel.Option) error {
		s := scope.New(ctx, ex, scope.WithLimit(2))
		for i := range n {
			s.Go(ctx, func(ctx context.Context) error { return body(ctx, i) })
		}
		return s.Wait()
	}
	for _, workers := range []int{1, 3} {
		for outerName, outer := range forms {
			for innerName, inner := range forms {
				t.Run(fmt.Sprint(workers, "/", outerName, "/", innerName), func(t *testing.T) {
					synctest.Test(t, func(t *testing.T) {
						ex := configured(t, executor.Config{Workers: workers, QueueCapacity: 1})
						var leaves atomic.Int64
						var level func(depth int) itemFunc
						level = func(depth int) itemFunc {
							return func(ctx context.Context, _ int) error {
								if depth == 4 {
									leaves.Add(1)
									return nil
								}
								return []loopFunc{outer, inner}[depth%2](ctx, ex, 3, level(depth+1))
							}
						}
						require.NoError(t, level(0)(t.Context(), 0))
						require.EqualValues(t, 81, leaves.Load())
					})
				})
			}
		}
	}
}
