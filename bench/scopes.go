package main

import (
	"context"
	"sync"

	"github.com/sourcegraph/conc"
	"golang.org/x/sync/errgroup"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/scope"
)

// A group calls body for each number from lo up to hi, in a fresh closure and
// a task of its own, and waits for them all.
type group func(ctx context.Context, lo, hi int, body func(context.Context, int))

// trees is the workload in which an operation is a scope of width tasks. Each
// opens such a scope in turn, down to the given depth, where tasks are tiny.
func trees(width, depth int) func(*trial, func(*trial) group) {
	return func(t *trial, open func(*trial) group) {
		var tasks *tally
		var fanOut group
		leaves, body := 1, func(_ context.Context, i int) { tasks.mark(i) }
		for range depth - 1 {
			child := body
			body = func(ctx context.Context, i int) { fanOut(ctx, i*width, (i+1)*width, child) }
			leaves *= width
		}
		leaves *= width
		tasks, fanOut = newTally(t, t.ops*leaves), open(t)
		t.time(func() {
			for i := range t.ops {
				fanOut(t.ctx, i*width, (i+1)*width, body)
				t.expect("the checksum after Wait", int(tasks.sum.Load()), triangle((i+1)*leaves))
			}
		})
	}
}

// groups are those that can nest, which errgroup cannot do under one limit.
func groups() []entry[func(*trial) group] {
	return []entry[func(*trial) group]{
		{heddleName, "", ours, heddleGroup},
		{"errgroup", "no limit", library, errgroupOf(-1)},
		{"conc", "no limit", library, concGroup},
		{"sync.WaitGroup", "no limit", plain, waitGroup},
	}
}

func scopeRow() row {
	return row{"a scope of 16 tiny tasks", "scope", 4000, target{against: bestLibrary, ratio: 2.5}, enter(trees(16, 1), append(groups(),
		entry[func(*trial) group]{"errgroup", "with a limit", library, errgroupOf(cores())},
		entry[func(*trial) group]{"pond", "", library, pondGroup},
	)...)}
}

func nestedScopeRows() []row {
	return []row{
		{"nested scopes, 8 wide, 3 deep", "tree", 50, target{against: bestOther}, enter(trees(8, 3), groups()...)},
		{"nested scopes, 2 wide, 10 deep", "tree", 15, target{against: bestOther}, enter(trees(2, 10), groups()...)},
	}
}

func heddleGroup(t *trial) group {
	ex := newExecutor(t, cores(), executor.Config{})
	return func(ctx context.Context, lo, hi int, body func(context.Context, int)) {
		s := scope.New(ctx, ex)
		for i := lo; i < hi; i++ {
			s.Go(ctx, func(ctx context.Context) error { body(ctx, i); return nil })
		}
		t.check(s.Wait())
	}
}

func errgroupOf(limit int) func(*trial) group {
	return func(t *trial) group {
		return func(ctx context.Context, lo, hi int, body func(context.Context, int)) {
			var g errgroup.Group
			g.SetLimit(limit)
			for i := lo; i < hi; i++ {
				g.Go(func() error { body(ctx, i); return nil })
			}
			t.check(g.Wait())
		}
	}
}

func pondGroup(t *trial) group {
	p := newPond(t, cores())
	return func(ctx context.Context, lo, hi int, body func(context.Context, int)) {
		g := p.NewGroup()
		for i := lo; i < hi; i++ {
			g.Submit(func() { body(ctx, i) })
		}
		t.check(g.Wait())
	}
}

func concGroup(*trial) group {
	return func(ctx context.Context, lo, hi int, body func(context.Context, int)) {
		var wg conc.WaitGroup
		for i := lo; i < hi; i++ {
			wg.Go(func() { body(ctx, i) })
		}
		wg.Wait()
	}
}

func waitGroup(*trial) group {
	return func(ctx context.Context, lo, hi int, body func(context.Context, int)) {
		var wg sync.WaitGroup
		for i := lo; i < hi; i++ {
			wg.Go(func() { body(ctx, i) })
		}
		wg.Wait()
	}
}
