package main

import (
	"context"
	"math"
	"time"

	conciter "github.com/sourcegraph/conc/iter"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/parallel"
)

// A loopBody adds gain(i) to items[i]. It comes in the form that each kind of
// loop takes, since an adapter's call would cost as much as a cheap body.
type loopBody struct {
	items []int
	index func(ctx context.Context, i int) error
	item  func(i int, item *int)
	span  func(lo, hi int)
}

// A looper returns a function that runs body once over all its items.
type looper func(t *trial, body loopBody) func()

func gain(i int) int { return 1 + int(math.Sqrt(float64(i))) }

func cheapBody(items []int) loopBody {
	return loopBody{
		items: items,
		index: func(_ context.Context, i int) error { items[i] += gain(i); return nil },
		item:  func(i int, item *int) { *item += gain(i) },
		span: func(lo, hi int) {
			for i := lo; i < hi; i++ {
				items[i] += gain(i)
			}
		},
	}
}

// skewedBody has nearly all its work in one tenth of the items, from 0 to 9.
func skewedBody(tenth int) func([]int) loopBody {
	heavy := compute(34 * time.Microsecond)
	return func(items []int) loopBody {
		step := func(i int) {
			if i*10/len(items) == tenth {
				heavy()
			}
			items[i] += gain(i)
		}
		return loopBody{
			items: items,
			index: func(_ context.Context, i int) error { step(i); return nil },
			item:  func(i int, _ *int) { step(i) },
			span:  func(lo, hi int) { postRange(step, lo, hi) },
		}
	}
}

// loops is the workload that runs a loop of size items over and over.
func loops(size int, body func([]int) loopBody) func(*trial, looper) {
	return func(t *trial, open looper) {
		items := make([]int, min(size, t.ops))
		for i := range items {
			items[i] = i // also takes the page faults out of the timing
		}
		passes, loop := t.ops/len(items), open(t, body(items))
		t.ops = passes * len(items)
		t.time(func() {
			for range passes {
				loop()
			}
		})
		for i, item := range items {
			t.expect("an item", item, i+passes*gain(i))
		}
	}
}

func loopRows() []row {
	const large, byHand = 4 << 20, "split by hand"
	var (
		each   = entry[looper]{heddleName, "", ours, heddleFor}
		ranges = entry[looper]{heddleName, "", ours, heddleForRange}
		conc   = entry[looper]{"conc", "", library, func(_ *trial, b loopBody) func() {
			return func() { conciter.ForEachIdx(b.items, b.item) }
		}}
		serial = entry[looper]{serialName, "", plain, func(_ *trial, b loopBody) func() {
			return func() { b.span(0, len(b.items)) }
		}}
		hand = entry[looper]{byHand, "", plain, func(_ *trial, b loopBody) func() {
			return func() { split(len(b.items), cores(), b.span) }
		}}
	)
	balanced := target{against: perCore(serialName), ratio: within(5)}
	return []row{
		{
			"For, cheap body, 4M items", "item", large, target{against: bestLibrary, ratio: 8},
			enter(loops(large, cheapBody), each, conc, serial, hand),
		},
		{
			"ForRange, cheap body, 4M items", "item", 4 * large, target{against: theContender(byHand), ratio: within(10)},
			enter(loops(large, cheapBody), ranges, serial, hand),
		},
		{
			"ForRange, cheap body, 1000 items", "item", large, target{against: theContender(serialName), ratio: within(25)},
			enter(loops(1000, cheapBody), ranges, conc, serial, hand),
		},
		{"For, 20k items, heavy at the start", "item", 20_000, balanced, enter(loops(20_000, skewedBody(0)), each, conc, serial, hand)},
		{"For, 20k items, heavy at the end", "item", 20_000, balanced, enter(loops(20_000, skewedBody(9)), each, conc, serial, hand)},
	}
}

func heddleFor(t *trial, b loopBody) func() {
	ex := newExecutor(t, cores(), executor.Config{})
	return func() { t.check(parallel.For(t.ctx, ex, len(b.items), b.index)) }
}

func heddleForRange(t *trial, b loopBody) func() {
	ex := newExecutor(t, cores(), executor.Config{})
	return func() {
		t.check(parallel.ForRange(t.ctx, ex, len(b.items), func(_ context.Context, lo, hi int) error {
			b.span(lo, hi)
			return nil
		}))
	}
}
