package scope_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/scope"
)

func exampleExecutor() (context.Context, *executor.Executor, func()) {
	ctx := context.Background()
	ex, err := executor.New(executor.Config{Workers: 2})
	if err != nil {
		log.Fatal(err)
	}
	return ctx, ex, func() { _ = ex.Shutdown(ctx) }
}

func fetch(_ context.Context, host string) (string, error) {
	if host == "down" {
		return "", errors.New("down: no answer")
	}
	return "page from " + host, nil
}

func ExampleRun() {
	ctx, ex, stop := exampleExecutor()
	defer stop()

	err := scope.Run(ctx, ex, func(ctx context.Context, s *scope.Scope) error {
		for _, host := range []string{"east", "down", "west"} {
			s.Go(ctx, func(ctx context.Context) error {
				_, err := fetch(ctx, host)
				return err
			})
		}
		return nil
	}, scope.WithLimit(2))
	fmt.Println(err)
	// Output: down: no answer
}

func ExampleNew() {
	ctx, ex, stop := exampleExecutor()
	defer stop()

	numbers := make(chan int)
	s := scope.New(ctx, ex, scope.WithTaskOptions(executor.Dedicated()))
	s.Go(ctx, func(context.Context) error {
		defer close(numbers)
		numbers <- 42
		return nil
	})
	s.Go(ctx, func(context.Context) error {
		for n := range numbers {
			fmt.Println(n)
		}
		return nil
	})
	fmt.Println(s.Wait())
	// Output:
	// 42
	// <nil>
}

func ExampleResults() {
	ctx, ex, stop := exampleExecutor()
	defer stop()

	pages := scope.NewResults[string](ctx, ex)
	for _, host := range []string{"east", "west"} {
		pages.Go(ctx, func(ctx context.Context) (string, error) { return fetch(ctx, host) })
	}
	fmt.Println(pages.Wait())
	// Output: [page from east page from west] <nil>
}

func ExampleFirst() {
	ctx, ex, stop := exampleExecutor()
	defer stop()

	page, err := scope.First(ctx, ex, []func(context.Context) (string, error){
		func(ctx context.Context) (string, error) { return fetch(ctx, "down") },
		func(ctx context.Context) (string, error) { return fetch(ctx, "west") },
	})
	fmt.Println(page, err)
	// Output: page from west <nil>
}

func ExampleAll() {
	ctx, ex, stop := exampleExecutor()
	defer stop()

	east := executor.Submit(ctx, ex, func(ctx context.Context) (string, error) { return fetch(ctx, "east") })
	down := executor.Submit(ctx, ex, func(ctx context.Context) (string, error) { return fetch(ctx, "down") })
	pages, err := scope.All(ctx, east, down)
	fmt.Printf("%q %v\n", pages, err)
	// Output: ["page from east" ""] scope: future 1: down: no answer
}

func ExampleBarrier() {
	ctx, ex, stop := exampleExecutor()
	defer stop()

	const parties = 4 // on two workers
	var cells, next [parties]int
	barrier := scope.NewBarrier(parties)
	s := scope.New(ctx, ex)
	for i := range parties {
		s.Go(ctx, func(ctx context.Context) error {
			cells[i] = i * 10
			if err := barrier.Wait(ctx); err != nil {
				return err
			}
			next[i] = cells[(i+1)%parties]
			return nil
		})
	}
	err := s.Wait()
	fmt.Println(next, err)
	// Output: [10 20 30 0] <nil>
}

// A task that waits on a latch gives up its worker, so the others can run.
func ExampleLatch() {
	ctx, ex, stop := exampleExecutor()
	defer stop()

	loaded := scope.NewLatch(1)
	s := scope.New(ctx, ex)
	for range 3 {
		s.Go(ctx, func(ctx context.Context) error {
			err := loaded.Wait(ctx)
			fmt.Println("serving")
			return err
		})
	}
	s.Go(ctx, func(context.Context) error {
		fmt.Println("loaded")
		loaded.CountDown()
		return nil
	})
	fmt.Println(s.Wait())
	// Output:
	// loaded
	// serving
	// serving
	// serving
	// <nil>
}
