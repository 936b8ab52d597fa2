package main

import (
	"context"
	"sync"

	"github.com/sourcegraph/conc"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/parallel"
)

// A forker returns a function that computes the nth Fibonacci number, with a
// fork at each step.
type forker func(*trial) func(n int) int

// fibonacci is the workload of the largest number that needs at most t.ops forks.
func fibonacci(t *trial, open forker) {
	// fib(n) takes fib(n+1) - 1 forks.
	n, want, next := 2, 1, 2
	for want+next-1 <= t.ops {
		n, want, next = n+1, next, want+next
	}
	t.ops = next - 1
	fib := open(t)
	t.time(func() { t.expect("the Fibonacci number", fib(n), want) })
}

func joinRow() row {
	const forksOfFib27, perFork = 317_810, "goroutine per fork"
	stateless := func(fib func(int) int) forker { return func(*trial) func(int) int { return fib } }
	return row{"Join, fib(27)", "fork", forksOfFib27, target{against: theContender(perFork), ratio: 8}, enter(fibonacci,
		entry[forker]{heddleName, "", ours, heddleForker},
		entry[forker]{"conc", "no limit", library, stateless(concFib)},
		entry[forker]{perFork, "no limit", plain, stateless(goroutineFib)},
		entry[forker]{serialName, "", plain, stateless(serialFib)},
	)}
}

func heddleForker(t *trial) func(int) int {
	ex := newExecutor(t, cores(), executor.Config{})
	return func(n int) int { return t.value(heddleFib(t.ctx, ex, n)) }
}

func heddleFib(ctx context.Context, ex *executor.Executor, n int) (int, error) {
	if n < 2 {
		return n, nil
	}
	var a, b int
	err := parallel.Join(ctx, ex,
		func(ctx context.Context) (err error) { a, err = heddleFib(ctx, ex, n-1); return err },
		func(ctx context.Context) (err error) { b, err = heddleFib(ctx, ex, n-2); return err },
	)
	return a + b, err
}

func concFib(n int) int {
	if n < 2 {
		return n
	}
	var b int
	var wg conc.WaitGroup
	wg.Go(func() { b = concFib(n - 2) })
	a := concFib(n - 1)
	wg.Wait()
	return a + b
}

func goroutineFib(n int) int {
	if n < 2 {
		return n
	}
	var b int
	var wg sync.WaitGroup
	wg.Go(func() { b = goroutineFib(n - 2) })
	a := goroutineFib(n - 1)
	wg.Wait()
	return a + b
}

func serialFib(n int) int {
	if n < 2 {
		return n
	}
	return serialFib(n-1) + serialFib(n-2)
}
