package main

import (
	"cmp"
	"slices"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/parallel"
)

// A sorter returns a function that sorts its items in rising order.
type sorter func(*trial) func(items []uint64)

// sorting is the workload of t.ops random numbers, the same for everyone.
func sorting(t *trial, open sorter) {
	items, random, sum := make([]uint64, t.ops), uint64(1), uint64(0)
	for i := range items {
		random = burn(random, 1)
		items[i] = random
		sum += random
	}
	sort := open(t)
	t.time(func() { sort(items) })
	for _, item := range items {
		sum -= item
	}
	if sum != 0 || !slices.IsSorted(items) {
		t.fail(errWrongWork)
	}
}

func sortRow() row {
	const standard = "slices.SortFunc"
	return row{"SortFunc, 4M items", "item", 4 << 20, target{against: theContender(standard), ratio: 0.85 * float64(cores())}, enter(sorting,
		entry[sorter]{heddleName, "", ours, func(t *trial) func([]uint64) {
			ex := newExecutor(t, cores(), executor.Config{})
			return func(items []uint64) { t.check(parallel.SortFunc(t.ctx, ex, items, cmp.Compare)) }
		}},
		entry[sorter]{standard, "", plain, func(*trial) func([]uint64) {
			return func(items []uint64) { slices.SortFunc(items, cmp.Compare) }
		}},
	)}
}
