package parallel

import "context"

// split is the result of a partition: items[:less] come before the pivot,
// items[less:rest] equal it, and items[rest:] do not come before it.
type split struct{ less, rest int }

// partition applies serially to pieces of items, and merges their splits.
func (s *sorter[T]) partition(ctx context.Context, items []T, serially func([]T) split) (split, error) {
	if len(items) <= s.piece {
		return serially(items), ctx.Err()
	}
	half := len(items) / 2
	var a, b split
	err := s.both(ctx,
		func(ctx context.Context) (err error) { a, err = s.partition(ctx, items[:half], serially); return err },
		func(ctx context.Context) (err error) { b, err = s.partition(ctx, items[half:], serially); return err })
	// The runs are now: less, equal, rest, less, equal, rest.
	for _, runs := range [...]struct{ start, first, second int }{
		{a.rest, half - a.rest, b.less},
		{a.less, a.rest - a.less, b.less},
		{a.rest + b.less, half - a.rest, b.rest - b.less},
	} {
		if err == nil {
			err = s.exchange(ctx, items[runs.start:][:runs.first+runs.second], min(runs.first, runs.second))
		}
	}
	return split{a.less + b.less, a.rest + b.rest}, err
}

// exchange swaps the first n of items with the last n. That is enough for two
// runs to change places, since the order within them does not matter.
func (s *sorter[T]) exchange(ctx context.Context, items []T, n int) error {
	return s.each(ctx, 0, n, func(lo, hi int) {
		early, late := items[lo:hi], items[len(items)-n:][lo:hi]
		for i := range early {
			early[i], late[i] = late[i], early[i]
		}
	})
}

// partitionInThree sets apart the items that equal the pivot, which are then in
// their final place.
func partitionInThree[T any](items []T, pivot T, cmp func(a, b T) int) split {
	less, rest := 0, 0
	for i, item := range items {
		switch order := cmp(item, pivot); {
		case order < 0:
			items[i], items[rest] = items[rest], item
			items[rest], items[less] = items[less], item
			less++
			rest++
		case order == 0:
			items[i], items[rest] = items[rest], item
			rest++
		}
	}
	return split{less, rest}
}

// partitionInTwo is Hoare's. A branch-free block partition is slower with a cmp
// that itself branches, as cmp.Compare does.
func partitionInTwo[T any](items []T, pivot T, cmp func(a, b T) int) split {
	for lo, hi := 0, len(items)-1; ; lo, hi = lo+1, hi-1 {
		for lo <= hi && cmp(items[lo], pivot) < 0 {
			lo++
		}
		for lo < hi && cmp(items[hi], pivot) >= 0 {
			hi--
		}
		if lo >= hi {
			return split{lo, lo}
		}
		items[lo], items[hi] = items[hi], items[lo]
	}
}
