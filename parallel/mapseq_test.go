package parallel_test

import (
	"context"
	"iter"
	"math"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/parallel"
	"github.com/heddle/heddle/result"
)

// collect has -1 among the values for each error.
func collect(seq iter.Seq2[int, error]) (values []int, errs []error) {
	for value, err := range seq {
		if err != nil {
			value, errs = -1, append(errs, err)
		}
		values = append(values, value)
	}
	return values, errs
}

func received(items <-chan int) iter.Seq2[int, error] {
	return func(yield func(int, error) bool) {
		for item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

func TestASlowFirstItemKeepsOrderAndBoundsMemory(t *testing.T) {
	for window, opts := range map[int64][]parallel.Option{256: nil, 5: {parallel.WithWindow(5)}} {
		synctest.Test(t, func(t *testing.T) {
			var read atomic.Int64
			source := func(yield func(int, error) bool) {
				for yield(int(read.Add(1)-1), nil) {
					continue
				}
			}
			next := 0
			for value, err := range parallel.MapSeq(t.Context(), newExecutor(t, 4), source, func(ctx context.Context, i int) (int, error) {
				if i == 0 {
					return i, nap(ctx, i)
				}
				return i, nil
			}, opts...) {
				require.NoError(t, err)
				require.Equal(t, next, value)
				require.LessOrEqual(t, read.Load()-int64(next), window)
				if next++; next == 2000 {
					break
				}
			}
		})
	}
}

func TestAResultDoesNotWaitForMoreInput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		items := make(chan int, 1)
		defer close(items) // the break must not wait for this
		items <- 1
		for value, err := range parallel.MapSeq(t.Context(), newExecutor(t, 1), received(items), double) {
			require.NoError(t, err)
			if value == 1024 {
				break
			}
			items <- value
		}
	})
}

func TestUnorderedYieldsWhatIsReady(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		values, _ := collect(parallel.MapSeq(t.Context(), newExecutor(t, 3), upTo(3), func(_ context.Context, i int) (int, error) {
			time.Sleep(time.Duration(3-i) * time.Second)
			return i, nil
		}, parallel.Unordered()))
		assert.Equal(t, []int{2, 1, 0}, values)
	})
}

func TestErrorsFlowThroughStagesInOrder(t *testing.T) {
	ctx, ex := t.Context(), newExecutor(t, 3)
	source := func(yield func(int, error) bool) {
		_ = yield(0, nil) && yield(1, nil) && yield(0, errBoom) && yield(2, nil) && yield(3, nil)
		panic("source")
	}
	first := parallel.MapSeq(ctx, ex, source, func(_ context.Context, i int) (int, error) { return 6 / (i - 1), nil })
	values, errs := collect(parallel.MapSeq(ctx, ex, first, double))
	require.Equal(t, []int{-12, -1, -1, 12, 6, -1}, values)
	require.ErrorContains(t, errs[0], "divide by zero")
	require.ErrorIs(t, errs[1], errBoom)
	var panicked *result.PanicError
	require.ErrorAs(t, errs[2], &panicked)
	assert.Equal(t, "source", panicked.Value)
}

func TestCancellationNeverLooksLikeTheEnd(t *testing.T) {
	for name, source := range map[string]func(ctx context.Context) iter.Seq2[int, error]{
		"endless": func(context.Context) iter.Seq2[int, error] { return upTo(math.MaxInt) },
		"ends quietly": func(ctx context.Context) iter.Seq2[int, error] {
			return func(func(int, error) bool) { <-ctx.Done() }
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeoutCause(t.Context(), 5500*time.Millisecond, errBoom)
				defer cancel()
				values, errs := collect(parallel.MapSeq(ctx, newExecutor(t, 2), source(ctx), func(ctx context.Context, i int) (int, error) { return i, nap(ctx, i) }))
				require.Len(t, errs, 1)
				require.ErrorIs(t, errs[0], context.DeadlineExceeded)
				require.ErrorIs(t, errs[0], errBoom)
				assert.Equal(t, append(indexes(len(values)-1), -1), values)
			})
		})
	}
}

func TestShutdownEndsAnEndlessStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ex := newExecutor(t, 2)
		drained := make(chan error, 1)
		time.AfterFunc(3*time.Second, func() { drained <- ex.Shutdown(t.Context()) })
		_, errs := collect(parallel.MapSeq(t.Context(), ex, upTo(math.MaxInt), func(ctx context.Context, i int) (int, error) { return i, nap(ctx, i) }))
		require.Len(t, errs, 1)
		require.ErrorIs(t, errs[0], result.ErrShutdown)
		require.NoError(t, <-drained)
	})
}

func TestBreakCancelsAndWaitsForEveryStage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, ex := t.Context(), newExecutor(t, 8)
		var calls gauge
		stallFrom := func(first int) func(context.Context, int) (int, error) {
			return func(ctx context.Context, i int) (int, error) {
				defer calls.enter()()
				if i >= first {
					<-ctx.Done()
				}
				return i, nap(ctx, i)
			}
		}
		opts := []parallel.Option{parallel.WithLimit(3), parallel.WithWindow(3)}
		for _, err := range parallel.MapSeq(ctx, ex, parallel.MapSeq(ctx, ex, upTo(math.MaxInt), stallFrom(3), opts...), stallFrom(1), opts...) {
			require.NoError(t, err)
			break
		}
		assert.Zero(t, calls.now)
	})
}

func TestStagesHaveTheirOwnLimitsUnderTheExecutors(t *testing.T) {
	for workers, want := range map[int][3]int{1: {1, 1, 1}, 8: {2, 3, 5}} {
		synctest.Test(t, func(t *testing.T) {
			ex := configured(t, executor.Config{Workers: workers, QueueCapacity: 1})
			var first, second, both gauge
			stage := func(g *gauge, takes time.Duration) func(context.Context, int) (int, error) {
				return func(_ context.Context, i int) (int, error) {
					defer g.enter()()
					defer both.enter()()
					time.Sleep(takes)
					return i, nil
				}
			}
			require.NoError(t, inTask(t.Context(), ex, func(ctx context.Context) error {
				stream := parallel.MapSeq(ctx, ex, upTo(100), stage(&first, time.Second), parallel.WithLimit(2))
				values, _ := collect(parallel.MapSeq(ctx, ex, stream, stage(&second, time.Minute), parallel.WithLimit(3)))
				assert.Equal(t, indexes(100), values)
				return nil
			}))
			assert.Equal(t, want, [3]int{first.peak, second.peak, both.peak})
		})
	}
}

func TestTimeoutsAndRetriesAreForEachItem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ex := configured(t, executor.Config{Workers: 1, DefaultTimeout: 2 * time.Second})
		fn := func(ctx context.Context, i int) (int, error) {
			if info, _ := executor.Current(ctx); i == 3 && info.Attempt == 1 {
				<-ctx.Done()
				return 0, ctx.Err()
			}
			return i, nap(ctx, i)
		}
		values, errs := collect(parallel.MapSeq(t.Context(), ex, upTo(6), fn))
		require.Equal(t, []int{0, 1, 2, -1, 4, 5}, values)
		require.ErrorIs(t, errs[0], context.DeadlineExceeded)
		values, _ = collect(parallel.MapSeq(t.Context(), ex, upTo(6), fn, parallel.WithTaskOptions(executor.WithRetry(once{}))))
		require.Equal(t, indexes(6), values)
	})
}

func TestAnEndlessStreamMakesWayForOtherTasks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ex := newExecutor(t, 1)
		var ran atomic.Bool
		for i, err := range parallel.MapSeq(t.Context(), ex, upTo(math.MaxInt), func(ctx context.Context, i int) (int, error) { return i, nap(ctx, i) }) {
			require.NoError(t, err)
			if i == 0 {
				require.NoError(t, ex.Post(t.Context(), func(context.Context) error { ran.Store(true); return nil }))
			} else if i == 4 {
				assert.True(t, ran.Load())
				break
			}
		}
	})
}
