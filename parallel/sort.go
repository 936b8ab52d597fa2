package parallel

import (
	"context"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/heddle/heddle/executor"
)

// SortFunc sorts items in place, as slices.SortFunc does: not stably, and with
// O(n log n) calls of cmp at worst. cmp is called from several goroutines at
// once. If ctx ends or cmp panics, items is left as a permutation of itself.
func SortFunc[T any](ctx context.Context, ex *executor.Executor, items []T, cmp func(a, b T) int, opts ...Option) error {
	var set settings
	n := len(items)
	if err := set.resolveOnce(ctx, ex, call{"parallel.SortFunc", n, cmp == nil}, opts); err != nil {
		return err
	}
	share := n / min(set.limit, maxLimit)
	s := &sorter[T]{
		ex:    ex,
		piece: min(max(share/4, 1<<9), 1<<18),
		cmp:   cmp,
		leaf:  min(max(share/8, 1<<6), 1<<12),
		meter: newMeter(set.progress, n),
	}
	if set.grain > 0 {
		s.leaf, s.piece = set.grain, max(s.piece, set.grain)
	}
	if set.limit < ex.Workers() {
		s.spare = new(atomic.Int64)
		s.spare.Store(int64(set.limit - 1))
	}
	sort := func(ctx context.Context) error { return s.sort(ctx, items, 2*bits.Len(uint(n))) }
	return ex.Spread(ctx, 1, sort, set.task...)
}

// sorter is a quicksort whose passes are parallel too, or the first of them
// would leave all workers but one idle. It only ever swaps items.
type sorter[T any] struct {
	splitter
	cmp   func(a, b T) int
	leaf  int
	meter *meter
}

// sort leaves items to the standard library after depth levels, which only an
// input that defeats the sampling reaches.
func (s *sorter[T]) sort(ctx context.Context, items []T, depth int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(items) <= s.leaf || depth == 0 {
		slices.SortFunc(items, s.cmp)
		s.meter.add(len(items))
		return nil
	}
	if done, err := s.finishIfMonotonic(ctx, items); done || err != nil {
		return err
	}
	low, high, err := s.divide(ctx, items)
	if err != nil {
		return err
	}
	s.meter.add(len(items) - len(low) - len(high))
	return s.both(ctx,
		func(ctx context.Context) error { return s.sort(ctx, low, depth-1) },
		func(ctx context.Context) error { return s.sort(ctx, high, depth-1) })
}

// finishIfMonotonic sorts items in one pass if they only rise or only fall. On
// other input it usually gives up after a few comparisons.
func (s *sorter[T]) finishIfMonotonic(ctx context.Context, items []T) (done bool, err error) {
	last := len(items) - 1
	falling := s.cmp(items[last], items[0]) < 0
	if !s.isMonotonic(items[:min(len(items), 16)], falling) {
		return false, nil
	}
	var broken atomic.Bool
	err = s.each(ctx, 0, last, func(lo, hi int) {
		if !broken.Load() && !s.isMonotonic(items[lo:hi+1], falling) {
			broken.Store(true)
		}
	})
	if err != nil || broken.Load() {
		return false, err
	}
	if falling {
		err = s.each(ctx, 0, len(items)/2, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				items[i], items[last-i] = items[last-i], items[i]
			}
		})
	}
	if err == nil {
		s.meter.add(len(items))
	}
	return true, err
}

func (s *sorter[T]) isMonotonic(items []T, falling bool) bool {
	cmp := s.cmp
	if !falling {
		return slices.IsSortedFunc(items, cmp)
	}
	for i := 1; i < len(items); i++ {
		if cmp(items[i-1], items[i]) < 0 {
			return false
		}
	}
	return true
}

// divide partitions items into two parts that remain to be sorted. Both are
// shorter than items: either the sample has a lesser item than the pivot, or the
// pivot's equals are left out.
func (s *sorter[T]) divide(ctx context.Context, items []T) (low, high []T, err error) {
	pivot, repeated := s.choosePivot(items)
	at, err := s.partition(ctx, items, func(piece []T) split {
		if repeated {
			return partitionInThree(piece, pivot, s.cmp)
		}
		return partitionInTwo(piece, pivot, s.cmp)
	})
	return items[:at.less], items[at.rest:], err
}

// choosePivot returns the median of a sample, and whether a neighbour there
// equals it.
func (s *sorter[T]) choosePivot(items []T) (pivot T, repeated bool) {
	count := min(len(items), max(9, min(len(items)>>9, 255)))
	stride := len(items) / count
	sample := make([]T, count)
	for i := range sample {
		// The offset varies so that no period in the input matches the stride.
		sample[i] = items[i*stride+i*i*31%stride]
	}
	slices.SortFunc(sample, s.cmp)
	mid := count / 2
	pivot = sample[mid]
	return pivot, s.cmp(sample[mid-1], pivot) == 0 || s.cmp(sample[min(mid+1, count-1)], pivot) == 0
}
