package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/heddle/heddle/adapters/execnats"
	"github.com/heddle/heddle/executor"
)

// work serves until ctx ends or standard input closes, and then finishes the
// tasks that it holds.
func work(ctx context.Context, url string) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()

	ex, err := executor.New(executor.Config{Workers: 2})
	if err != nil {
		return err
	}
	fleet, err := execnats.Open(context.Background(), fleetAt(url))
	if err != nil {
		return err
	}
	announce := sync.OnceFunc(func() { fmt.Println("working") })
	_, err = fleet.Serve(context.Background(), ex, countPrimes.Handler(func(_ context.Context, b block) (count, error) {
		announce()
		return count{Primes: primesIn(b), PID: os.Getpid()}, nil
	}))
	if err == nil {
		<-ctx.Done()
	}
	return errors.Join(err, fleet.Close(context.Background()), ex.Shutdown(context.Background()))
}

func primesIn(b block) (primes int) {
	for n := max(2, b.From); n < b.To; n++ {
		divisor := 2
		for divisor*divisor <= n && n%divisor != 0 {
			divisor++
		}
		if divisor*divisor > n {
			primes++
		}
	}
	return primes
}
