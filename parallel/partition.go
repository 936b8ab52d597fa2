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

// partitionInTwo notes the misplaced items of a block at each end, and then
// swaps them, as Edelkamp and Weiss's BlockQuicksort does. No branch then
// depends on a comparison, which on random input would be mispredicted half the
// time.
func partitionInTwo[T any](items []T, pivot T, cmp func(a, b T) int) split {
	const size = 64
	var frontBuffer, backBuffer [size]uint8
	var front, back []uint8 // offsets of misplaced items, from lo and from hi-size
	lo, hi := 0, len(items)
	for hi-lo >= 2*size {
		first, last := items[lo:lo+size], items[hi-size:hi]
		if len(front) == 0 {
			n := 0
			for i := range uint8(size) {
				frontBuffer[n%size] = i
				n += oneIf(cmp(first[i], pivot) >= 0)
			}
			front = frontBuffer[:n]
		}
		if len(back) == 0 {
			n := 0
			for i := range uint8(size) {
				backBuffer[n%size] = size - 1 - i
				n += oneIf(cmp(last[size-1-i], pivot) < 0)
			}
			back = backBuffer[:n]
		}
		pairs := min(len(front), len(back))
		for k, i := range front[:pairs] {
			first[i], last[back[k]] = last[back[k]], first[i]
		}
		if front = front[pairs:]; len(front) == 0 {
			lo += size
		}
		if back = back[pairs:]; len(back) == 0 {
			hi -= size
		}
	}
	for lo < hi {
		if cmp(items[lo], pivot) >= 0 {
			for hi--; lo < hi && cmp(items[hi], pivot) >= 0; {
				hi--
			}
			if lo == hi {
				break
			}
			items[lo], items[hi] = items[hi], items[lo]
		}
		lo++
	}
	return split{lo, lo}
}

// oneIf compiles to an instruction that sets a register, not to a branch.
func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
