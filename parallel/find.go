package parallel

import (
	"context"
	"sync"

	"github.com/heddle/heddle/executor"
)

// Find returns the lowest index of items for which match reports true, or -1.
//
// As in a serial search, the lowest item that matches or fails decides: an error
// from a later item is dropped, though never a panic. With an error the index
// is -1.
func Find[T any](ctx context.Context, ex *executor.Executor, items []T, match func(context.Context, T) (bool, error), opts ...Option) (int, error) {
	l, err := newLoop(ctx, ex, call{"parallel.Find", len(items), match == nil}, opts)
	if err != nil {
		return -1, err
	}
	var (
		mu       sync.Mutex
		lowest   = -1
		matchErr error
	)
	decide := func(i int, err error) {
		mu.Lock()
		defer mu.Unlock()
		if lowest < 0 || i < lowest {
			lowest, matchErr = i, err
			l.endAt(i)
		}
	}
	err = l.run(ctx, func(ctx context.Context, lo, hi int) error {
		for i := lo; i < hi && l.wants(i); i++ {
			found, err := match(ctx, items[i])
			if err != nil && ctx.Err() != nil {
				return err // the executor tells a cancellation from a failure
			}
			if found || err != nil {
				decide(i, err)
			}
		}
		return nil
	})
	if err == nil {
		err = matchErr
	}
	if err != nil {
		return -1, err
	}
	return lowest, nil
}
