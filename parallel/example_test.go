package parallel_test

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"slices"
	"strconv"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/parallel"
)

func exampleExecutor() (context.Context, *executor.Executor, func()) {
	ctx := context.Background()
	ex, err := executor.New(executor.Config{})
	if err != nil {
		log.Fatal(err)
	}
	return ctx, ex, func() { _ = ex.Shutdown(ctx) }
}

func ExampleFor() {
	ctx, ex, stop := exampleExecutor()
	defer stop()

	squares := make([]int, 6)
	err := parallel.For(ctx, ex, len(squares), func(_ context.Context, i int) error {
		squares[i] = i * i
		return nil
	})
	fmt.Println(squares, err)
	// Output: [0 1 4 9 16 25] <nil>
}

func ExampleMap() {
	ctx, ex, stop := exampleExecutor()
	defer stop()

	parse := func(_ context.Context, text string) (int, error) { return strconv.Atoi(text) }
	fmt.Println(parallel.Map(ctx, ex, []string{"3", "1", "2"}, parse, parallel.WithLimit(2)))
	// Output: [3 1 2] <nil>
}

func ExampleReduce() {
	ctx, ex, stop := exampleExecutor()
	defer stop()

	sum, err := parallel.Reduce(ctx, ex, 1_000_000, 0.0,
		func(_ context.Context, lo, hi int) (part float64, _ error) {
			for i := lo; i < hi; i++ {
				part += 1 / float64(i+1)
			}
			return part, nil
		},
		func(a, b float64) float64 { return a + b })
	fmt.Printf("%.6f %v\n", sum, err)
	// Output: 14.392727 <nil>
}

func ExampleFind() {
	ctx, ex, stop := exampleExecutor()
	defer stop()

	isEven := func(_ context.Context, n int) (bool, error) { return n%2 == 0, nil }
	fmt.Println(parallel.Find(ctx, ex, []int{7, 9, 4, 6}, isEven))
	// Output: 2 <nil>
}

func ExampleSortFunc() {
	ctx, ex, stop := exampleExecutor()
	defer stop()

	words := []string{"weft", "heddle", "warp"}
	err := parallel.SortFunc(ctx, ex, words, cmp.Compare)
	fmt.Println(words, err)
	// Output: [heddle warp weft] <nil>
}

func fibonacci(ctx context.Context, ex *executor.Executor, n int) (int, error) {
	if n < 2 {
		return n, nil
	}
	var a, b int
	err := parallel.Join(ctx, ex,
		func(ctx context.Context) (err error) { a, err = fibonacci(ctx, ex, n-1); return err },
		func(ctx context.Context) (err error) { b, err = fibonacci(ctx, ex, n-2); return err })
	return a + b, err
}

func ExampleJoin() {
	ctx, ex, stop := exampleExecutor()
	defer stop()

	fmt.Println(fibonacci(ctx, ex, 20))
	// Output: 6765 <nil>
}

func ExampleMapSeq() {
	ctx, ex, stop := exampleExecutor()
	defer stop()

	parse := func(_ context.Context, line string) (int, error) { return strconv.Atoi(line) }
	halve := func(_ context.Context, n int) (float64, error) { return float64(n) / 2, nil }

	lines := parallel.Lift(slices.Values([]string{"1", "two", "3"}))
	numbers := parallel.MapSeq(ctx, ex, lines, parse, parallel.WithLimit(4))
	for half, err := range parallel.MapSeq(ctx, ex, numbers, halve, parallel.WithLimit(2)) {
		fmt.Println(half, err)
	}
	// Output:
	// 0.5 <nil>
	// 0 strconv.Atoi: parsing "two": invalid syntax
	// 1.5 <nil>
}

func ExampleWithProgress() {
	ctx, ex, stop := exampleExecutor()
	defer stop()

	var bar string
	err := parallel.For(ctx, ex, 5000, func(context.Context, int) error { return nil },
		parallel.WithProgress(func(done, total int) { bar = fmt.Sprintf("%d/%d", done, total) }))
	fmt.Println(bar, err)
	// Output: 5000/5000 <nil>
}
