package docs_test

import (
	"context"
	"fmt"
	"time"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/parallel"
)

func printTotal(ctx context.Context, urls []string) error {
	ex, err := executor.New(executor.Config{Workers: 8})
	if err != nil {
		return err
	}
	total := executor.Submit(ctx, ex, func(ctx context.Context) (int, error) {
		sizes, err := parallel.Map(ctx, ex, urls, fetchSize) // nested, on the same 8 workers
		return sum(sizes), err
	}, executor.WithTimeout(time.Minute))
	fmt.Println(total.Get(ctx))
	return ex.Shutdown(ctx)
}

func fetchSize(_ context.Context, url string) (int, error) { return len(url), nil }

func sum(numbers []int) (total int) {
	for _, n := range numbers {
		total += n
	}
	return total
}

func Example_readme() {
	if err := printTotal(context.Background(), []string{"/a", "/bc"}); err != nil {
		fmt.Println(err)
	}
	// Output: 5 <nil>
}
