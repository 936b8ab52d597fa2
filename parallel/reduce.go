package parallel

import (
	"context"
	"sync"

	"github.com/heddle/heddle/executor"
)

// defaultChunks is a constant so that a result does not depend on the machine.
const defaultChunks = 256

// Reduce cuts 0 to n-1 into chunks, calls chunk for each, and folds the results
// from the left: combine(combine(init, first), second), and so on. So init need
// not be an identity, and combine need not commute. Calls of combine do not
// overlap.
//
// The chunks depend only on n and [WithGrain], whose default is n/256 rounded up.
// A floating-point sum is thus the same on every run, at any worker count.
// With an error, Reduce returns the zero R.
func Reduce[R any](ctx context.Context, ex *executor.Executor, n int, init R,
	chunk func(ctx context.Context, lo, hi int) (R, error), combine func(R, R) R, opts ...Option,
) (R, error) {
	var zero R
	l, err := newLoop(ctx, ex, call{"parallel.Reduce", n, chunk == nil || combine == nil}, opts)
	if err != nil {
		return zero, err
	}
	grain := l.grain
	if grain == 0 {
		grain = max(1, divideUp(n, defaultChunks))
	}
	// From here on, the loop's items are the chunks.
	chunks := divideUp(n, grain)
	l.all.end, l.grain = chunks, 0
	startOf := func(i int) int {
		if i == chunks {
			return n
		}
		return i * grain
	}
	if report := l.progress; report != nil {
		l.progress = func(done, _ int) { report(startOf(done), n) }
	}

	f := &fold[R]{total: init, combine: combine}
	err = l.run(ctx, func(ctx context.Context, lo, hi int) error {
		values := make([]R, 0, hi-lo)
		for i := lo; i < hi && l.wants(i); i++ {
			value, err := chunk(ctx, startOf(i), startOf(i+1))
			if err != nil {
				return err
			}
			values = append(values, value)
		}
		f.add(lo, values)
		return nil
	})
	if err != nil {
		return zero, err
	}
	return f.total, nil
}

// fold combines values in order as they come, so that it holds only those that
// came early.
type fold[R any] struct {
	combine func(R, R) R
	total   R // belongs to whoever has the values at next

	mu    sync.Mutex
	next  int
	early map[int][]R
}

// add takes the values of the chunks from first on.
func (f *fold[R]) add(first int, values []R) {
	f.mu.Lock()
	if first != f.next {
		if f.early == nil {
			f.early = make(map[int][]R)
		}
		f.early[first], values = values, nil
	}
	f.mu.Unlock()

	for len(values) > 0 {
		for _, value := range values {
			f.total = f.combine(f.total, value)
		}
		f.mu.Lock()
		f.next += len(values)
		values = f.early[f.next]
		delete(f.early, f.next)
		f.mu.Unlock()
	}
}
