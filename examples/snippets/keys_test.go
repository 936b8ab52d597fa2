package snippets_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/queue"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func say(text string) func(context.Context) error {
	return func(context.Context) error {
		_, err := fmt.Println(text)
		return err
	}
}

func Example_order() {
	ctx := context.Background()
	ex, err := executor.New(executor.Config{Workers: 8})
	check(err)
	open, deposit, withdraw := say("open"), say("deposit"), say("withdraw")

	for _, step := range []func(context.Context) error{open, deposit, withdraw} {
		if err := ex.Post(ctx, step, executor.WithKey("account:17")); err != nil {
			log.Fatal(err)
		}
	}

	check(ex.Shutdown(ctx))
	// Output:
	// open
	// deposit
	// withdraw
}

func Example_tenantsTakeTurns() {
	config := executor.Config{
		Workers: 32,
		KeyLimit: func(key string) (running, queued int) {
			if strings.HasPrefix(key, "tenant:") {
				return 32, 10_000
			}
			return 0, 0 // one at a time, and QueueCapacity
		},
	}

	// One worker makes the order visible.
	config.Workers = 1
	ex, err := executor.New(config)
	check(err)
	ctx := context.Background()
	ex.Pause()
	for _, tenant := range []string{"big", "big", "big", "small"} {
		check(ex.Post(ctx, say(tenant), executor.WithKey("tenant:"+tenant)))
	}
	check(ex.Shutdown(ctx))
	// Output:
	// big
	// small
	// big
	// big
}

func Example_aging() {
	ex, err := executor.New(executor.Config{Queue: queue.Aging(250 * time.Millisecond)})

	check(err)
	check(ex.Post(context.Background(), say("tidy up"), executor.WithPriority(executor.Lowest)))
	check(ex.Shutdown(context.Background()))
	// Output: tidy up
}
