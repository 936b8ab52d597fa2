package execfx

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/heddle/heddle/adapters/execzap"
	"github.com/heddle/heddle/executor"
)

// leaving returns a context that ends early enough to leave one part in parts
// of the time of ctx, but no more than most. fx skips every hook that its
// timeout finds unrun.
func leaving(ctx context.Context, parts int, most time.Duration) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, deadline.Add(-min(time.Until(deadline)/time.Duration(parts), most)))
}

// drain shuts the executors down. Of fx's usual 15 s, tasks have 11.25 s to
// finish, those that are then cancelled have 0.75 s to return, and 3 s are left
// for the flush and for later hooks.
func drain(ctx context.Context, all Executors, logger *zap.Logger) error {
	finishing, cancel := leaving(ctx, 4, 5*time.Second)
	defer cancel()
	returning, cancel := leaving(ctx, 5, 4*time.Second)
	defer cancel()

	var draining, cancelling Executors
	for _, ex := range all {
		if ex.Config().CancelOnShutdown {
			cancelling = append(cancelling, ex)
		} else {
			draining = append(draining, ex)
		}
	}
	// An executor that is shutting down refuses the tasks of other executors,
	// and no order suits two that post to each other. So all stay open until
	// the draining ones are idle at the same moment.
	var cancelErr error
	if len(all) > 1 {
		all.resume()
		draining.settle(finishing)
		cancelErr = cancelling.shutdown(finishing, logger)
		draining.settle(finishing) // Cancelled tasks may have posted.
	} else {
		draining = all
	}
	err := errors.Join(cancelErr, draining.shutdown(finishing, logger))
	if err != nil {
		// What Needs names is about to close under tasks that are cleaning up.
		_ = all.shutdown(returning, nil) // err already says what was cut off
	}
	return err
}

func (all Executors) resume() {
	for _, ex := range all {
		ex.Resume()
	}
}

// settle returns when the executors are all idle, or ctx ends. Each was idle at
// some time in a round, so if none got a task in that round, all still are.
func (all Executors) settle(ctx context.Context) {
	for before := all.submitted(); ctx.Err() == nil; {
		for _, ex := range all {
			if ex.WaitIdle(ctx) != nil {
				return
			}
		}
		after := all.submitted()
		if slices.Equal(before, after) {
			return
		}
		before = after
	}
}

func (all Executors) submitted() []uint64 {
	counts := make([]uint64, len(all))
	for i, ex := range all {
		counts[i] = ex.Stats().Submitted
	}
	return counts
}

func (all Executors) shutdown(ctx context.Context, logger *zap.Logger) error {
	return together(all, func(ex *executor.Executor) error { return execzap.Shutdown(ctx, logger, ex) })
}

// together calls stop on every item at once, so that one that is stuck takes
// no time from the others.
func together[T any](items []T, stop func(T) error) error {
	errs := make([]error, len(items))
	var wg sync.WaitGroup
	for i, item := range items {
		wg.Go(func() { errs[i] = stop(item) })
	}
	wg.Wait()
	return errors.Join(errs...)
}
