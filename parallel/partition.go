package parallel

import "context"

// An item goes to the front of a partition if cmp(item, pivot) is less than the
// bound.
const (
	below = 0
	upTo  = 1
)

// partition returns how many items went to the front.
func (s *sorter[T]) partition(ctx context.Context, items []T, pivot T, bound int) (int, error) {
	if len(items) <= s.piece {
		return partitionSerially(items, pivot, bound, s.cmp), ctx.Err()
	}
	half := len(items) / 2
	var first, second int
	err := s.both(ctx,
		func(ctx context.Context) (err error) {
			first, err = s.partition(ctx, items[:half], pivot, bound)
			return err
		},
		func(ctx context.Context) (err error) {
			second, err = s.partition(ctx, items[half:], pivot, bound)
			return err
		})
	if err != nil {
		return 0, err
	}
	// The back of the first half now lies before the front of the second.
	misplaced := min(half-first, second)
	early, late := items[first:], items[half+second-misplaced:]
	return first + second, s.each(ctx, 0, misplaced, func(lo, hi int) {
		early, late := early[lo:hi], late[lo:hi]
		for i := range early {
			early[i], late[i] = late[i], early[i]
		}
	})
}

// partitionSerially notes the misplaced items of a block at each end, and then
// swaps them, as Edelkamp and Weiss's BlockQuicksort does. No branch then
// depends on a comparison, which on random input would be mispredicted half the
// time.
func partitionSerially[T any](items []T, pivot T, bound int, cmp func(a, b T) int) int {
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
				n += oneIf(cmp(first[i], pivot) >= bound)
			}
			front = frontBuffer[:n]
		}
		if len(back) == 0 {
			n := 0
			for i := range uint8(size) {
				backBuffer[n%size] = size - 1 - i
				n += oneIf(cmp(last[size-1-i], pivot) < bound)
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
		if cmp(items[lo], pivot) >= bound {
			for hi--; lo < hi && cmp(items[hi], pivot) >= bound; {
				hi--
			}
			if lo == hi {
				break
			}
			items[lo], items[hi] = items[hi], items[lo]
		}
		lo++
	}
	return lo
}

// oneIf compiles to an instruction that sets a register, not to a branch.
func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
