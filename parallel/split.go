package parallel

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/heddle/heddle/executor"
)

// splitter is fork-join under a limit.
type splitter struct {
	ex    *executor.Executor
	piece int           // the length of a range that is not worth halving
	spare *atomic.Int64 // how many more calls may run at once; nil: any number
}

// both calls a and b, at the same time if the limit allows.
func (s *splitter) both(ctx context.Context, a, b func(context.Context) error) error {
	if s.spare == nil {
		return s.ex.Fork(ctx, a, b)
	}
	if s.spare.Add(-1) < 0 {
		s.spare.Add(1)
		if err := a(ctx); err != nil {
			return err
		}
		return b(ctx)
	}
	// Once either has returned, the pair is down to one call.
	release := sync.OnceFunc(func() { s.spare.Add(1) })
	return s.ex.Fork(ctx,
		func(ctx context.Context) error { defer release(); return a(ctx) },
		func(ctx context.Context) error { defer release(); return b(ctx) })
}

// each calls visit for pieces that cover lo to hi-1.
func (s *splitter) each(ctx context.Context, lo, hi int, visit func(lo, hi int)) error {
	if hi-lo <= s.piece {
		visit(lo, hi)
		return ctx.Err()
	}
	mid := lo + (hi-lo)/2
	return s.both(ctx,
		func(ctx context.Context) error { return s.each(ctx, lo, mid, visit) },
		func(ctx context.Context) error { return s.each(ctx, mid, hi, visit) })
}
