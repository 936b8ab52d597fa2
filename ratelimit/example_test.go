package ratelimit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/ratelimit"
)

func ExampleNew() {
	limiter, err := ratelimit.New(ratelimit.Config{
		Total: ratelimit.Limit{PerSecond: 500, Burst: 50},
		PerKey: func(string) ratelimit.Limit {
			return ratelimit.Limit{PerSecond: 20}
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	ex, err := executor.New(executor.Config{Workers: 64, RateLimit: limiter})
	if err != nil {
		log.Fatal(err)
	}

	// These start 50 ms apart.
	ctx := context.Background()
	for i := range 3 {
		call := func(context.Context) error { _, err := fmt.Println("call", i); return err }
		if err := ex.Post(ctx, call, executor.WithKey("billing")); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(ex.Shutdown(ctx))
	// Output:
	// call 0
	// call 1
	// call 2
	// <nil>
}
