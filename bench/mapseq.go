package main

import (
	"context"
	"iter"

	"github.com/destel/rill"
	concstream "github.com/sourcegraph/conc/stream"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/parallel"
)

// A mapper returns a function that gives sink fn's result for each item of
// source, in order.
type mapper func(t *trial, fn func(int) int, sink func(int)) func(source iter.Seq2[int, error])

// orderedMap is the workload that maps 0 to t.ops-1 by a tiny function.
func orderedMap(t *trial, open mapper) {
	tasks, next := newTally(t, t.ops), 0
	run := open(t, func(i int) int { tasks.mark(i); return i }, func(i int) {
		t.expect("the next result", i, next)
		next++
	})
	t.time(func() {
		run(func(yield func(int, error) bool) {
			for i := range t.ops {
				if !yield(i, nil) {
					return
				}
			}
		})
	})
	t.expect("the number of results", next, t.ops)
}

func mapSeqRow() row {
	return row{"MapSeq, ordered, tiny items", "item", 50_000, target{against: bestLibrary, ratio: 2}, enter(orderedMap,
		entry[mapper]{heddleName, "", ours, heddleMapper},
		entry[mapper]{"rill", "", library, rillMapper(0)},
		entry[mapper]{"rill", "buffers of 256", library, rillMapper(256)},
		entry[mapper]{"conc", "", library, concMapper},
		entry[mapper]{serialName, "", plain, serialMapper},
	)}
}

func heddleMapper(t *trial, fn func(int) int, sink func(int)) func(iter.Seq2[int, error]) {
	ex := newExecutor(t, cores(), executor.Config{})
	return func(source iter.Seq2[int, error]) {
		for i, err := range parallel.MapSeq(t.ctx, ex, source, func(_ context.Context, i int) (int, error) { return fn(i), nil }) {
			sink(t.value(i, err))
		}
	}
}

func rillMapper(buffer int) mapper {
	buffered := func(items <-chan rill.Try[int]) <-chan rill.Try[int] {
		if buffer == 0 {
			return items
		}
		return rill.Buffer(items, buffer)
	}
	return func(t *trial, fn func(int) int, sink func(int)) func(iter.Seq2[int, error]) {
		return func(source iter.Seq2[int, error]) {
			results := rill.OrderedMap(buffered(rill.FromSeq2(source)), cores(), func(i int) (int, error) { return fn(i), nil })
			for r := range buffered(results) {
				sink(t.value(r.Value, r.Error))
			}
		}
	}
}

func concMapper(t *trial, fn func(int) int, sink func(int)) func(iter.Seq2[int, error]) {
	return func(source iter.Seq2[int, error]) {
		s := concstream.New().WithMaxGoroutines(cores())
		for i, err := range source {
			t.check(err)
			s.Go(func() concstream.Callback {
				r := fn(i)
				return func() { sink(r) }
			})
		}
		s.Wait()
	}
}

func serialMapper(t *trial, fn func(int) int, sink func(int)) func(iter.Seq2[int, error]) {
	return func(source iter.Seq2[int, error]) {
		for i, err := range source {
			t.check(err)
			sink(fn(i))
		}
	}
}
