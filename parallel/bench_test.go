package parallel_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/parallel"
)

func cheap(i int) float64 { return math.Sqrt(float64(i)) }

func BenchmarkLoop(b *testing.B) {
	ctx, ex := b.Context(), newExecutor(b, 0)
	for _, n := range []int{1000, 4 << 20} {
		out := make([]float64, n)
		span := func(_ context.Context, lo, hi int) error {
			for i := lo; i < hi; i++ {
				out[i] = cheap(i)
			}
			return nil
		}
		item := func(_ context.Context, i int) error { out[i] = cheap(i); return nil }
		run := func(name string, loop func() error) {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					if err := loop(); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/item")
			})
		}
		run("serial", func() error { return span(ctx, 0, n) })
		run("Spread", func() error { // the executor's share of ForRange's cost
			var claimed atomic.Bool
			return ex.Spread(ctx, ex.Workers(), func(ctx context.Context) error {
				if claimed.Swap(true) {
					return nil
				}
				return span(ctx, 0, n)
			})
		})
		run("ForRange", func() error { return parallel.ForRange(ctx, ex, n, span) })
		run("For", func() error { return parallel.For(ctx, ex, n, item) })
	}
}

func BenchmarkMapSeq(b *testing.B) {
	ex := newExecutor(b, 0)
	drain := func(b *testing.B) func(context.Context) error {
		return func(ctx context.Context) error {
			for _, err := range parallel.MapSeq(ctx, ex, upTo(b.N), double) {
				if err != nil {
					return err
				}
			}
			return nil
		}
	}
	b.Run("outside", func(b *testing.B) { require.NoError(b, drain(b)(b.Context())) })
	b.Run("in a task", func(b *testing.B) { require.NoError(b, inTask(b.Context(), ex, drain(b))) })
}

// shapes make the item at i of n.
var shapes = map[string]func(r *rand.Rand, i, n int) int{
	"random":   func(r *rand.Rand, _, _ int) int { return r.Int() },
	"sorted":   func(_ *rand.Rand, i, _ int) int { return i },
	"reversed": func(_ *rand.Rand, i, _ int) int { return -i },
	"few":      func(r *rand.Rand, _, _ int) int { return r.IntN(8) },
	"pipe":     func(_ *rand.Rand, i, n int) int { return min(i, n-i) },
	"saw":      func(_ *rand.Rand, i, _ int) int { return i % 512 },
	"outliers": func(r *rand.Rand, _, _ int) int { return (r.IntN(200) - 100) / 99 },
	"nearly":   func(r *rand.Rand, i, n int) int { return i + r.IntN(100)/99*r.IntN(n) },
}

func shaped(name string, n int) []int {
	r := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // The input must be the same on every run.
	items := make([]int, n)
	for i := range items {
		items[i] = shapes[name](r, i, n)
	}
	return items
}

func BenchmarkSort(b *testing.B) {
	ex := newExecutor(b, 0)
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		run := func(by string, sort func([]int) error) {
			b.Run(name+"/"+by, func(b *testing.B) {
				input := shaped(name, 4<<20)
				items := slices.Clone(input)
				for b.Loop() {
					require.NoError(b, sort(items))
					b.StopTimer()
					copy(items, input)
					b.StartTimer()
				}
			})
		}
		run("slices", func(items []int) error { slices.SortFunc(items, cmp.Compare); return nil })
		run("parallel", func(items []int) error { return parallel.SortFunc(b.Context(), ex, items, cmp.Compare) })
	}
}
