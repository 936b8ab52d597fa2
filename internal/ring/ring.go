// Package ring provides a double-ended queue that gives its memory back.
package ring

const (
	minSize  = 4
	keptSize = 128 // a ring this small is not worth shrinking
)

// Ring is a double-ended queue. The zero value is empty.
type Ring[T any] struct {
	slots       []T // the length is a power of two
	head, count int
}

// Len returns the number of items.
func (r *Ring[T]) Len() int { return r.count }

// Cap returns how many items fit in the memory that the ring holds.
func (r *Ring[T]) Cap() int { return len(r.slots) }

// At returns the item i places from the front.
func (r *Ring[T]) At(i int) T { return *r.slot(i) }

func (r *Ring[T]) slot(i int) *T { return &r.slots[(r.head+i)&(len(r.slots)-1)] }

// Push adds item at the back.
func (r *Ring[T]) Push(item T) {
	if r.count == len(r.slots) {
		r.resize(max(minSize, 2*r.count))
	}
	*r.slot(r.count) = item
	r.count++
}

// PopFront removes the oldest item. The ring must not be empty.
func (r *Ring[T]) PopFront() T {
	slot := r.slot(0)
	r.head++
	return r.vacate(slot)
}

// PopBack removes the newest item. The ring must not be empty.
func (r *Ring[T]) PopBack() T { return r.vacate(r.slot(r.count - 1)) }

func (r *Ring[T]) vacate(slot *T) (item T) {
	item, *slot = *slot, item
	r.count--
	if len(r.slots) > keptSize {
		r.shrink()
	}
	return item
}

// DeleteFunc removes the items for which gone returns true.
func (r *Ring[T]) DeleteFunc(gone func(T) bool) {
	var zero T
	kept := 0
	for i := range r.count {
		item := r.At(i)
		*r.slot(i) = zero
		if !gone(item) {
			*r.slot(kept) = item
			kept++
		}
	}
	r.count = kept
	r.shrink()
}

func (r *Ring[T]) shrink() {
	size := len(r.slots)
	for size > keptSize && r.count < size/8 {
		size /= 4
	}
	if size != len(r.slots) {
		r.resize(size)
	}
}

func (r *Ring[T]) resize(size int) {
	slots := make([]T, size)
	for i := range r.count {
		slots[i] = r.At(i)
	}
	r.slots, r.head = slots, 0
}
