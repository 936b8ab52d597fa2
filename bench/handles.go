package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/heddle/heddle/executor"
)

// A canceller keeps up to slots tasks that run until they are cancelled.
// stop cancels the one in a slot, and returns its error once it has ended.
type canceller func(t *trial, slots int) (start func(slot int), stop func(slot int) error)

func handleRows() []row {
	futures := append([]entry[futurePool]{{heddleName, "", ours, heddleHandles}}, otherFutures()...)
	return []row{
		{"Start and Get, 1000 in flight", "task", 20_000, target{against: bestOther}, enter(batches(1000), futures...)},
		{"Start and Cancel, 1000 in flight", "task", 20_000, target{against: bestOther}, enter(cancellations,
			entry[canceller]{heddleName, "", ours, heddleCanceller},
			entry[canceller]{"goroutine and WithCancel", "no limit", plain, goroutineCanceller})},
	}
}

func cancellations(t *trial, open canceller) {
	const inFlight = 1000
	start, stop := open(t, inFlight)
	t.time(func() {
		for left := t.ops; left > 0; left -= inFlight {
			postRange(start, 0, min(left, inFlight))
			for slot := range min(left, inFlight) {
				if err := stop(slot); !errors.Is(err, context.Canceled) {
					t.fail(errors.Join(fmt.Errorf("%w: a task was not cancelled", errWrongWork), err))
				}
			}
		}
	})
}

func untilCancelled(ctx context.Context) (int, error) {
	<-ctx.Done()
	return 0, ctx.Err()
}

func heddleHandles(t *trial, slots int, body func(int) int) (func(int, int), func(int) int) {
	ex, handles := newExecutor(t, cores(), executor.Config{}), make([]*executor.Handle[int], slots)
	start := func(slot, i int) {
		handles[slot] = executor.Start(t.ctx, ex, func(context.Context) (int, error) { return body(i), nil })
	}
	return start, func(slot int) int { return t.value(handles[slot].Get(t.ctx)) }
}

func heddleCanceller(t *trial, slots int) (func(int), func(int) error) {
	ex, handles := newExecutor(t, cores(), executor.Config{}), make([]*executor.Handle[int], slots)
	start := func(slot int) { handles[slot] = executor.Start(t.ctx, ex, untilCancelled) }
	return start, func(slot int) error {
		handles[slot].Cancel()
		_, err := handles[slot].Get(t.ctx)
		return err
	}
}

func goroutineCanceller(t *trial, slots int) (func(int), func(int) error) {
	cancels, endings := make([]context.CancelFunc, slots), make([]chan error, slots)
	start := func(slot int) {
		ctx, cancel := context.WithCancel(t.ctx)
		ending := make(chan error, 1)
		cancels[slot], endings[slot] = cancel, ending
		go func() {
			_, err := untilCancelled(ctx)
			ending <- err
		}()
	}
	return start, func(slot int) error {
		cancels[slot]()
		return <-endings[slot]
	}
}
