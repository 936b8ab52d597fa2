package executor_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/heddle/heddle/executor"
)

// say returns a task that prints text.
func say(text string) func(context.Context) error {
	return func(context.Context) error {
		fmt.Println(text)
		return nil
	}
}

func ExampleWithPriority() {
	ex, shutdown := newExecutor(executor.Config{Workers: 1})
	defer shutdown()
	ctx := context.Background()

	ex.Pause()
	fmt.Println(errors.Join(
		ex.Post(ctx, say("newsletter"), executor.WithPriority(executor.Low)),
		ex.Post(ctx, say("password reset"), executor.WithPriority(executor.High)),
	))
	ex.Resume()
	// Output:
	// <nil>
	// password reset
	// newsletter
}

func ExampleWithTimeout() {
	ex, shutdown := newExecutor(executor.Config{})
	defer shutdown()
	ctx := context.Background()

	query := executor.Submit(ctx, ex, func(ctx context.Context) (int, error) {
		<-ctx.Done()
		return 0, ctx.Err()
	}, executor.WithTimeout(time.Millisecond))
	_, err := query.Get(ctx)
	fmt.Println(query.Status(), err)
	// Output: timed_out context deadline exceeded
}

// A producer and a consumer must run at the same time, however few the workers.
func ExampleDedicated() {
	ex, shutdown := newExecutor(executor.Config{Workers: 1})
	defer shutdown()
	ctx := context.Background()

	numbers := make(chan int)
	sum := executor.Submit(ctx, ex, func(context.Context) (sum int, _ error) {
		for n := range numbers {
			sum += n
		}
		return sum, nil
	}, executor.Dedicated())
	err := ex.Post(ctx, func(context.Context) error {
		defer close(numbers)
		for n := range 5 {
			numbers <- n
		}
		return nil
	}, executor.Dedicated())
	if err == nil {
		fmt.Println(sum.Get(ctx))
	}
	// Output: 10 <nil>
}

func ExampleCurrent() {
	ex, shutdown := newExecutor(executor.Config{Workers: 4})
	defer shutdown()
	ctx := context.Background()

	where := executor.Submit(ctx, ex, func(ctx context.Context) (string, error) {
		info, _ := executor.Current(ctx)
		return fmt.Sprintf("%s on worker %d", info.Name, info.WorkerID), nil
	}, executor.WithName("resize"), executor.WithAffinity(3))
	fmt.Println(where.Get(ctx))
	// Output: resize on worker 3 <nil>
}

// The only worker is free for the sender while the receiver waits.
func ExampleBlocking() {
	ex, shutdown := newExecutor(executor.Config{Workers: 1})
	defer shutdown()
	ctx := context.Background()

	replies := make(chan string, 1)
	receiver := executor.Submit(ctx, ex, func(ctx context.Context) (reply string, err error) {
		err = executor.Blocking(ctx, func(context.Context) error {
			reply = <-replies
			return nil
		})
		return reply, err
	})
	err := ex.Post(ctx, func(context.Context) error {
		replies <- "pong"
		return nil
	})
	if err == nil {
		fmt.Println(receiver.Get(ctx))
	}
	// Output: pong <nil>
}

func ExampleExecutor_Fork() {
	ex, shutdown := newExecutor(executor.Config{})
	defer shutdown()

	numbers := []int{5, 3, 1, 6, 4, 2}
	sorts := func(half []int) func(context.Context) error {
		return func(context.Context) error {
			slices.Sort(half)
			return nil
		}
	}
	err := ex.Fork(context.Background(), sorts(numbers[:3]), sorts(numbers[3:]))
	fmt.Println(numbers, err)
	// Output: [1 3 5 2 4 6] <nil>
}

// Each call takes items from a shared cursor until none is left.
func ExampleExecutor_Spread() {
	ex, shutdown := newExecutor(executor.Config{})
	defer shutdown()

	words := []string{"warp", "weft", "shed"}
	var cursor atomic.Int64
	err := ex.Spread(context.Background(), ex.Workers(), func(ctx context.Context) error {
		for i := cursor.Add(1) - 1; i < int64(len(words)) && ctx.Err() == nil; i = cursor.Add(1) - 1 {
			words[i] = strings.ToUpper(words[i])
		}
		return ctx.Err()
	})
	fmt.Println(words, err)
	// Output: [WARP WEFT SHED] <nil>
}
