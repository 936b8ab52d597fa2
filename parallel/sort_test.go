package parallel_test

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/parallel"
)

func TestAnInterruptedSortLeavesAPermutation(t *testing.T) {
	ex := newExecutor(t, 4)
	for _, shape := range []string{"random", "few", "reversed"} {
		input := shaped(shape, 10_000)
		want := slices.Sorted(slices.Values(input))
		for _, at := range []int64{1, 40, 3000, 8000} {
			for _, panics := range []bool{false, true} {
				ctx, cancel := context.WithCancelCause(t.Context())
				items := slices.Clone(input)
				var calls atomic.Int64
				err := parallel.SortFunc(ctx, ex, items, func(a, b int) int {
					if calls.Add(1) == at {
						if panics {
							panic(errBoom)
						}
						cancel(errBoom)
					}
					return cmp.Compare(a, b)
				})
				cancel(nil)
				require.ErrorIs(t, err, errBoom)
				slices.Sort(items)
				require.True(t, slices.Equal(want, items))
			}
		}
	}
}

// The comparison is McIlroy's adversary, which decides the values as late as it
// can, so that every pivot is among the least.
func TestSortIsNeverQuadratic(t *testing.T) {
	const n, undecided = 1 << 13, 1 << 13
	values := slices.Repeat([]int{undecided}, n)
	values[0], values[1] = 1, 0 // or it would make the input sorted
	var mu sync.Mutex
	calls, decided, candidate := 0, 2, 0
	items := indexes(n)
	require.NoError(t, parallel.SortFunc(t.Context(), newExecutor(t, 2), items, func(a, b int) int {
		mu.Lock()
		defer mu.Unlock()
		calls++
		if values[a] == undecided && values[b] == undecided {
			if a == candidate {
				values[a] = decided
			} else {
				values[b] = decided
			}
			decided++
		}
		if values[a] == undecided {
			candidate = a
		} else if values[b] == undecided {
			candidate = b
		}
		return values[a] - values[b]
	}))
	assert.True(t, slices.IsSortedFunc(items, func(a, b int) int { return values[a] - values[b] }))
	assert.Less(t, calls, 8*13*n)
}

func TestSortSurvivesAnInconsistentOrder(t *testing.T) {
	ex := newExecutor(t, 2)
	for _, order := range []func(a, b int) int{
		func(int, int) int { return -1 }, func(int, int) int { return 1 }, func(a, b int) int { return (a^b)%3 - 1 },
	} {
		items := indexes(5000)
		require.NoError(t, parallel.SortFunc(t.Context(), ex, items, order))
		slices.Sort(items)
		require.Equal(t, indexes(5000), items)
	}
}

func TestSortUsesTheWorkersUpToTheLimit(t *testing.T) {
	for limit := 1; limit <= 4; limit++ {
		synctest.Test(t, func(t *testing.T) {
			var calls gauge
			require.NoError(t, parallel.SortFunc(t.Context(), newExecutor(t, 4), shaped("random", 1000), func(a, b int) int {
				defer calls.enter()()
				time.Sleep(time.Millisecond)
				return cmp.Compare(a, b)
			}, parallel.WithLimit(limit)))
			assert.Equal(t, limit, calls.peak)
		})
	}
}
