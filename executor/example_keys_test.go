package executor_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/queue"
)

func ExampleWithKey() {
	ex, shutdown := newExecutor(executor.Config{Workers: 8})
	defer shutdown()
	ctx := context.Background()
	open, deposit, withdraw := say("open"), say("deposit"), say("withdraw")

	for _, step := range []func(context.Context) error{open, deposit, withdraw} {
		if err := ex.Post(ctx, step, executor.WithKey("account:17")); err != nil {
			fmt.Println("not accepted:", err)
		}
	}
	// Output:
	// open
	// deposit
	// withdraw
}

// Keys take turns, so the small tenant does not wait for the big one's backlog.
func ExampleConfig_keyLimit() {
	config := executor.Config{
		Workers: 32,
		KeyLimit: func(key string) (running, queued int) {
			if strings.HasPrefix(key, "tenant:") {
				return 32, 10_000
			}
			return 0, 0 // one at a time, and QueueCapacity
		},
	}

	config.Workers = 1 // makes the order visible
	ex, shutdown := newExecutor(config)
	defer shutdown()
	ex.Pause()
	for _, tenant := range []string{"big", "big", "big", "small"} {
		if err := ex.Post(context.Background(), say(tenant), executor.WithKey("tenant:"+tenant)); err != nil {
			fmt.Println("not accepted:", err)
		}
	}
	// Output:
	// big
	// small
	// big
	// big
}

func ExampleConfig_aging() {
	ex, err := executor.New(executor.Config{Queue: queue.Aging(250 * time.Millisecond)})
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	if err := ex.Post(ctx, say("tidy up"), executor.WithPriority(executor.Lowest)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(ex.Shutdown(ctx))
	// Output:
	// tidy up
	// <nil>
}
