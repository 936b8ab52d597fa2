package parallel_test

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/parallel"
	"github.com/heddle/heddle/result"
)

// once retries a task once.
type once struct{}

func (once) Delay(attempt int, _ error) (time.Duration, bool) { return time.Second, attempt == 1 }

func TestBadArguments(t *testing.T) {
	eachLoop(t, func(t *testing.T, loop loopFunc) {
		ctx, ex := t.Context(), newExecutor(t, 1)
		for says, option := range map[string]parallel.Option{
			"WithGrain: n is 0":  parallel.WithGrain(0),
			"WithLimit: n is -1": parallel.WithLimit(-1),
			"WithWindow: n is 0": parallel.WithWindow(0),
			"report is nil":      parallel.WithProgress(nil),
			"WithPriority":       parallel.WithTaskOptions(executor.WithPriority(99)),
		} {
			require.ErrorContains(t, loop(ctx, ex, 1, nothing, option), says)
		}
		require.ErrorContains(t, loop(nil, ex, 1, nothing), "ctx is nil")
		require.ErrorContains(t, loop(ctx, nil, 1, nothing), "executor is nil")
		require.ErrorContains(t, loop(ctx, new(executor.Executor), 1, nothing), "executor.New")
		require.NoError(t, loop(ctx, ex, 0, nothing, parallel.Option{}))
		require.NoError(t, ex.Shutdown(ctx))
		require.ErrorIs(t, loop(ctx, ex, 1, nothing), result.ErrShutdown)
	})
	ctx, ex := t.Context(), newExecutor(t, 1)
	require.ErrorContains(t, parallel.For(ctx, ex, -1, nothing), "parallel.For: n is -1")
	require.ErrorContains(t, parallel.For(ctx, ex, 1, nil), "function is nil")
	require.ErrorContains(t, parallel.SortFunc(ctx, ex, []int{1}, nil), "function is nil")
	require.ErrorContains(t, parallel.Join(ctx, ex, nil, nil), "nil")
	require.ErrorContains(t, parallel.For(ctx, ex, 1, nothing, parallel.WithTaskOptions(executor.WithRetry(once{}))), "WithRetry")
	for _, source := range []func(func(int, error) bool){nil, parallel.Lift[int](nil)} {
		_, errs := collect(parallel.MapSeq(ctx, ex, source, double))
		require.Len(t, errs, 1)
		require.ErrorContains(t, errs[0], "is nil")
	}
}

func TestGrainFixesTheRanges(t *testing.T) {
	var mu sync.Mutex
	var ranges [][2]int
	require.NoError(t, parallel.ForRange(t.Context(), newExecutor(t, 4), 25, func(_ context.Context, lo, hi int) error {
		mu.Lock()
		defer mu.Unlock()
		ranges = append(ranges, [2]int{lo, hi})
		return nil
	}, parallel.WithGrain(10)))
	assert.ElementsMatch(t, [][2]int{{0, 10}, {10, 20}, {20, 25}}, ranges)
}

func TestProgress(t *testing.T) {
	eachLoop(t, func(t *testing.T, loop loopFunc) {
		const n = 5000
		var reports []int // unguarded, for the race detector to find calls that overlap
		total := 0
		progress := parallel.WithProgress(func(done, of int) { reports, total = append(reports, done), of })
		require.NoError(t, loop(t.Context(), newExecutor(t, 4), n, nap, progress))
		assert.IsIncreasing(t, reports)
		assert.Greater(t, len(reports), 50)
		assert.Equal(t, n, reports[len(reports)-1])
		assert.Contains(t, []int{n, -1}, total)
	})
}

func TestProgressOfCheapItemsIsSparse(t *testing.T) {
	const n = 1 << 20
	var reports []int
	start := time.Now()
	progress := parallel.WithProgress(func(done, _ int) { reports = append(reports, done) })
	require.NoError(t, parallel.For(t.Context(), newExecutor(t, 4), n, nothing, progress))
	assert.LessOrEqual(t, len(reports), 2*(202+int(time.Since(start)/(100*time.Millisecond))))
	assert.Equal(t, n, slices.Max(reports))
}

// labels is an observer.
type labels struct{ seen sync.Map }

func (l *labels) TaskStarted(ctx context.Context, _ executor.Info) context.Context { return ctx }
func (l *labels) TaskEnded(_ context.Context, info executor.Info)                  { l.seen.Store(info.Label(), true) }

func TestObserversSeeNamedTasks(t *testing.T) {
	var observer labels
	ctx, ex := t.Context(), configured(t, executor.Config{Observers: []executor.Observer{&observer}})
	want := []string{"mine", "parallel.SortFunc"}
	for name, loop := range loops {
		require.NoError(t, loop(ctx, ex, 100, nothing))
		want = append(want, "parallel."+name)
	}
	require.NoError(t, parallel.SortFunc(ctx, ex, []int{2, 1}, cmp.Compare))
	require.NoError(t, parallel.For(ctx, ex, 1, nothing, parallel.WithTaskOptions(executor.WithName("mine"))))
	require.NoError(t, ex.WaitIdle(ctx))
	var got []string
	for label := range observer.seen.Range {
		got = append(got, label.(string))
	}
	assert.ElementsMatch(t, want, got)
}

func TestInlineExecutor(t *testing.T) {
	eachLoop(t, func(t *testing.T, loop loopFunc) {
		ex, err := executor.NewInline(executor.Config{})
		require.NoError(t, err)
		var seen []int
		require.NoError(t, loop(t.Context(), ex, 500, func(_ context.Context, i int) error { seen = append(seen, i); return nil }))
		assert.Equal(t, indexes(500), seen)
		require.NoError(t, ex.Shutdown(t.Context()))
	})
}

// tokens is a rate limiter that has one token for each second.
type tokens struct{ next time.Time }

func (l *tokens) Take(string) time.Duration {
	if wait := time.Until(l.next); wait > 0 {
		return wait
	}
	l.next = time.Now().Add(time.Second)
	return 0
}

func TestALoopTakesOneTokenAndAStreamOneForEachItem(t *testing.T) {
	for name, loop := range loops {
		synctest.Test(t, func(t *testing.T) {
			ex := configured(t, executor.Config{Workers: 4, RateLimit: new(tokens)})
			want := map[string]time.Duration{"MapSeq": 9 * time.Second}[name]
			assert.Equal(t, want, timed(t, func() error { return loop(t.Context(), ex, 10, nothing) }), name)
		})
	}
}
