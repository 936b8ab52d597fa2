package execfx

import (
	"context"
	"errors"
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

	err := execzap.Shutdown(finishing, logger, all...)
	if err != nil {
		// What Needs names is about to close under tasks that are cleaning up.
		_ = executor.ShutdownAll(returning, all...) // err already says what was cut off
	}
	return err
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
