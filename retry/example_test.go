package retry_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/retry"
)

func ExamplePolicy() {
	ctx := context.Background()
	ex, err := executor.New(executor.Config{})
	if err != nil {
		log.Fatal(err)
	}
	fetchPrice := func(ctx context.Context) (int, error) {
		if info, _ := executor.Current(ctx); info.Attempt < 3 {
			return 0, errors.New("connection reset")
		}
		return 42, nil
	}

	price, err := executor.Submit(ctx, ex, fetchPrice,
		executor.WithRetry(retry.Policy{Attempts: 5, InitialDelay: 10 * time.Millisecond}),
		executor.WithTimeout(10*time.Second),               // for each attempt
		executor.WithDeadline(time.Now().Add(time.Minute)), // for all of them
	).Get(ctx)

	fmt.Println(price, err, ex.Shutdown(ctx), ex.Stats().Retries)
	// Output: 42 <nil> <nil> 2
}

func ExampleAfter() {
	fmt.Println(retry.Policy{}.Delay(1, retry.After(time.Minute, errors.New("too many requests"))))
	// Output: 1m0s true
}

func ExamplePermanent() {
	fmt.Println(retry.Policy{}.Delay(1, retry.Permanent(errors.New("no such account"))))
	// Output: 0s false
}
