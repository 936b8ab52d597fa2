package executor

import (
	"maps"
	"slices"
)

// keptBuffer is the capacity up to which a slice is not worth giving back.
const keptBuffer = 64

// compact keeps the items for which keep is true, and gives back spare memory.
func compact[T any](items []T, keep func(T) bool) []T {
	kept := 0
	for _, item := range items {
		if keep(item) {
			items[kept] = item
			kept++
		}
	}
	clear(items[kept:])
	items = items[:kept]
	if cap(items) > keptBuffer && kept < cap(items)/8 {
		return slices.Clip(append([]T(nil), items...))
	}
	return items
}

// shrunk returns m, or a copy once m is far below its peak: a map never gives
// back memory by itself.
func shrunk[K comparable, V any](m map[K]V, peak *int) map[K]V {
	if *peak <= keptBuffer || len(m) > *peak/8 {
		return m
	}
	*peak = len(m)
	fresh := make(map[K]V, len(m))
	maps.Copy(fresh, m)
	return fresh
}
