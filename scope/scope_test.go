package scope_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/scope"
)

func TestWaitReturnsTheRealError(t *testing.T) {
	on(t, workers(4), func(t *testing.T, ctx context.Context, ex *executor.Executor) {
		s := scope.New(ctx, ex)
		s.Go(ctx, untilCancelled)
		s.Go(ctx, failAfter(time.Second, errBoom))
		s.Go(ctx, failAfter(time.Minute, errOther))
		assert.Same(t, errBoom, s.Wait())
		assert.Same(t, errBoom, s.Wait())
		assert.Same(t, errBoom, context.Cause(s.Context()))
	})
}

func TestKeepGoingJoinsAllErrors(t *testing.T) {
	on(t, workers(1), func(t *testing.T, ctx context.Context, ex *executor.Executor) {
		s := scope.New(ctx, ex, scope.KeepGoing())
		s.Go(ctx, failAfter(0, errBoom))
		s.Go(ctx, failAfter(0, errOther))
		err := s.Wait()
		require.ErrorIs(t, err, errBoom)
		require.ErrorIs(t, err, errOther)
	})
}

func TestAPanicIsNotHiddenBehindAnError(t *testing.T) {
	on(t, workers(2), func(t *testing.T, ctx context.Context, ex *executor.Executor) {
		s := scope.New(ctx, ex)
		s.Go(ctx, func(ctx context.Context) error { <-ctx.Done(); panic("late") })
		s.Go(ctx, failAfter(time.Second, errBoom))
		var panicked *result.PanicError
		require.ErrorAs(t, s.Wait(), &panicked)
		require.ErrorIs(t, s.Wait(), errBoom)
	})
}

func TestARefusedOrSkippedTaskIsNoSuccess(t *testing.T) {
	on(t, tightest, func(t *testing.T, ctx context.Context, ex *executor.Executor) {
		release := occupy(t, ex)
		s := scope.New(ctx, ex, scope.WithTaskOptions(executor.WithWhenFull(executor.Reject)))
		s.Go(ctx, succeed)
		s.Go(ctx, succeed)
		require.ErrorIs(t, s.Wait(), result.ErrQueueFull)

		s = scope.New(ctx, ex)
		s.Go(ctx, succeed)
		ex.Clear()
		require.ErrorIs(t, s.Wait(), context.Canceled)
		release()

		require.NoError(t, ex.Shutdown(ctx))
		s = scope.New(ctx, ex)
		s.Go(ctx, succeed)
		require.ErrorIs(t, s.Wait(), result.ErrShutdown)
	})
}

func TestCancelDoesNotWaitForUnrelatedWork(t *testing.T) {
	on(t, workers(1), func(t *testing.T, ctx context.Context, ex *executor.Executor) {
		defer occupy(t, ex)()
		s := scope.New(ctx, ex)
		s.Go(ctx, failAfter(0, errOther))
		time.AfterFunc(time.Second, func() { s.Cancel(errBoom) })
		require.ErrorIs(t, s.Wait(), context.Canceled)
		require.ErrorIs(t, s.Wait(), errBoom)
	})
}

func TestDedicatedPairCancelledBeforeItStarts(t *testing.T) {
	for _, cancelAfter := range []int{0, 1, 2} {
		on(t, workers(1), func(t *testing.T, ctx context.Context, ex *executor.Executor) {
			s := scope.New(ctx, ex, scope.WithTaskOptions(executor.Dedicated()))
			items := make(chan int)
			consumer := func(context.Context) error { <-items; return nil }
			producer := func(ctx context.Context) error { defer close(items); return untilCancelled(ctx) }
			for i, fn := range []func(context.Context) error{consumer, producer, succeed} {
				if i == cancelAfter {
					s.Cancel(nil)
				}
				s.Go(ctx, fn)
			}
			require.ErrorIs(t, s.Wait(), context.Canceled)
		})
	}
}

func TestTasksAddTasksPastEveryLimit(t *testing.T) {
	for _, limit := range []scope.Option{{}, scope.WithLimit(1), scope.WithLimit(3)} {
		on(t, tightest, func(t *testing.T, ctx context.Context, ex *executor.Executor) {
			s := scope.New(ctx, ex, limit)
			var ran atomic.Int64
			var grow func(ctx context.Context, depth int)
			grow = func(ctx context.Context, depth int) {
				s.Go(ctx, func(ctx context.Context) error {
					time.Sleep(time.Millisecond) // so that Wait has begun
					ran.Add(1)
					for i := 0; i < 3 && depth > 0; i++ {
						grow(ctx, depth-1)
					}
					return nil
				})
			}
			grow(ctx, 4)
			require.NoError(t, s.Wait())
			assert.EqualValues(t, 121, ran.Load())
		})
	}
}

func TestTheLowerLimitHolds(t *testing.T) {
	for limit, want := range map[int]time.Duration{3: 4 * time.Second, 100: 3 * time.Second} {
		on(t, workers(4), func(t *testing.T, ctx context.Context, ex *executor.Executor) {
			start, s := time.Now(), scope.New(ctx, ex, scope.WithLimit(limit))
			for range 12 {
				s.Go(ctx, failAfter(time.Second, nil))
			}
			require.NoError(t, s.Wait())
			assert.Equal(t, want, time.Since(start))
		})
	}
}

func TestScopesNestDeeply(t *testing.T) {
	on(t, tightest, func(t *testing.T, ctx context.Context, ex *executor.Executor) {
		var nest func(ctx context.Context, depth int) error
		nest = func(ctx context.Context, depth int) error {
			if depth == 0 {
				return errBoom
			}
			s := scope.New(ctx, ex)
			s.Go(ctx, func(ctx context.Context) error { return nest(ctx, depth-1) })
			return s.Wait()
		}
		require.ErrorIs(t, nest(ctx, 1000), errBoom)
	})
}

func TestGoGivesValuesButNoCancellation(t *testing.T) {
	on(t, workers(1), func(t *testing.T, ctx context.Context, ex *executor.Executor) {
		type key struct{}
		caller, cancel := context.WithCancel(context.WithValue(ctx, key{}, "value"))
		cancel()
		s := scope.New(ctx, ex, scope.WithTaskOptions(executor.WithFlags(1), executor.WithName("scope's")))
		s.Go(caller, func(ctx context.Context) error {
			info, _ := executor.Current(ctx)
			assert.Equal(t, []any{"value", uint32(1), "own"}, []any{ctx.Value(key{}), info.Flags, info.Name})
			return ctx.Err()
		}, executor.WithName("own"))
		require.NoError(t, s.Wait())
		require.Error(t, s.Context().Err())
	})
}

func TestGoAfterWaitIsReported(t *testing.T) {
	reports := make(chan error, 1)
	on(t, executor.Config{OnError: func(_ context.Context, err error) { reports <- err }}, func(t *testing.T, ctx context.Context, ex *executor.Executor) {
		s := scope.New(ctx, ex)
		require.NoError(t, s.Wait())
		s.Go(ctx, func(context.Context) error { t.Error("it ran"); return nil })
	})
	require.ErrorContains(t, <-reports, "after the scope's Wait")
}

func TestCancelRacesWithTasks(t *testing.T) {
	on(t, workers(2), func(t *testing.T, ctx context.Context, ex *executor.Executor) {
		for range 2000 {
			s := scope.New(ctx, ex)
			var ran atomic.Int64
			var canceller sync.WaitGroup
			canceller.Go(func() { s.Cancel(nil) })
			for range 4 {
				s.Go(ctx, func(context.Context) error { ran.Add(1); return nil })
			}
			err := s.Wait()
			require.Equal(t, ran.Load() == 4, err == nil, "%d ran: %v", ran.Load(), err)
			canceller.Wait()
		}
		require.NoError(t, ex.WaitIdle(ctx))
		stats := ex.Stats()
		assert.EqualValues(t, 8000, stats.Completed+stats.Cancelled)
	})
}

func TestBadArguments(t *testing.T) {
	on(t, workers(1), func(t *testing.T, ctx context.Context, ex *executor.Executor) {
		var none context.Context
		for says, s := range map[string]*scope.Scope{
			"ctx is nil":        scope.New(none, ex),
			"executor is nil":   scope.New(ctx, nil),
			"a zero value":      new(scope.Scope),
			"executor.New":      scope.New(ctx, new(executor.Executor)),
			"WithLimit: n is 0": scope.New(ctx, ex, scope.WithLimit(0)),
			"WithPriority":      scope.New(ctx, ex, scope.WithTaskOptions(executor.WithPriority(99))),
		} {
			s.Go(ctx, func(context.Context) error { t.Error("it ran"); return nil })
			s.Cancel(errOther)
			require.ErrorContains(t, s.Wait(), says)
			require.Error(t, s.Context().Err())
		}
		s := scope.New(ctx, ex)
		s.Go(ctx, nil)
		require.ErrorContains(t, s.Wait(), "fn is nil")
		require.ErrorContains(t, scope.Run(ctx, ex, nil), "body is nil")
		require.ErrorContains(t, scope.Run(ctx, nil, func(context.Context, *scope.Scope) error { panic("it ran") }), "executor is nil")
	})
}

func BenchmarkSixteenTasks(b *testing.B) {
	ctx := b.Context()
	ex, err := executor.New(executor.Config{})
	require.NoError(b, err)
	for b.Loop() {
		s := scope.New(ctx, ex)
		for range 16 {
			s.Go(ctx, succeed)
		}
		if err := s.Wait(); err != nil {
			b.Fatal(err)
		}
	}
	require.NoError(b, ex.Shutdown(ctx))
}
