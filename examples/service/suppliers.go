package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/heddle/heddle/executor"
)

// supplier stands for a remote service.
type supplier struct {
	name  string
	trips time.Duration // how many round trips an answer takes
	flaky bool          // it drops the first attempt of each call
	cents map[string]int
}

func newSuppliers() []supplier {
	return []supplier{
		{name: "north", trips: 1, cents: map[string]int{"yarn": 740, "shuttle": 2100}},
		{name: "south", trips: 1, cents: map[string]int{"yarn": 690, "shuttle": 2350}, flaky: true},
		{name: "west", trips: 2, cents: map[string]int{"yarn": 715, "shuttle": 1990}},
	}
}

var (
	errUnknownItem = errors.New("no such item")
	errDropped     = errors.New("connection dropped")
)

func (s supplier) quote(ctx context.Context, item string, latency time.Duration) (cents int, err error) {
	if err := roundTrip(ctx, s.trips*latency); err != nil {
		return 0, err
	}
	if task, _ := executor.Current(ctx); s.flaky && task.Attempt == 1 {
		return 0, errDropped
	}
	cents, known := s.cents[item]
	if !known {
		return 0, fmt.Errorf("%w: %q", errUnknownItem, item)
	}
	return cents, nil
}

// roundTrip stands for the wait on a network.
func roundTrip(ctx context.Context, latency time.Duration) error {
	select {
	case <-time.After(latency):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
