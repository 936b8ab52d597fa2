package scope_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/scope"
)

func TestRunCountsTheBodyLikeATask(t *testing.T) {
	type fn = func(context.Context) error
	for name, c := range map[string]struct {
		task, body fn
		option     scope.Option
		want       string
	}{
		"task fails":         {task: failAfter(time.Second, errBoom), body: succeed, want: "boom"},
		"body fails":         {task: untilCancelled, body: failAfter(time.Second, errBoom), want: "boom"},
		"body fails last":    {task: succeed, body: failAfter(time.Second, errBoom), want: "boom"},
		"body passes it on":  {task: failAfter(time.Second, errBoom), body: untilCancelled, want: "boom"},
		"task first":         {task: failAfter(0, errBoom), body: failAfter(time.Second, errOther), want: "boom\nother"},
		"keep going":         {task: failAfter(time.Minute, errBoom), body: failAfter(0, errOther), option: scope.KeepGoing(), want: "boom\nother"},
		"panic after errors": {task: func(ctx context.Context) error { <-ctx.Done(); panic("late") }, body: failAfter(time.Second, errBoom), want: "panic: late\nboom"},
	} {
		t.Run(name, func(t *testing.T) {
			on(t, workers(1), func(t *testing.T, ctx context.Context, ex *executor.Executor) {
				require.EqualError(t, scope.Run(ctx, ex, func(ctx context.Context, s *scope.Scope) error {
					s.Go(ctx, c.task)
					return c.body(ctx)
				}, c.option), c.want)
			})
		})
	}
}

func TestRunWaitsThroughAPanic(t *testing.T) {
	on(t, workers(1), func(t *testing.T, ctx context.Context, ex *executor.Executor) {
		cleanedUp := false
		assert.PanicsWithValue(t, "body", func() {
			_ = scope.Run(ctx, ex, func(ctx context.Context, s *scope.Scope) error {
				s.Go(ctx, func(ctx context.Context) error {
					<-ctx.Done()
					time.Sleep(time.Second)
					cleanedUp = true
					return nil
				})
				synctest.Wait()
				panic("body")
			})
		})
		assert.True(t, cleanedUp)
	})
}

func TestRunInATaskWithItsOwnContextAndALimit(t *testing.T) {
	on(t, tightest, func(t *testing.T, ctx context.Context, ex *executor.Executor) {
		added, ran := 0, 0
		_, err := executor.Submit(ctx, ex, func(ctx context.Context) (int, error) {
			return 0, scope.Run(ctx, ex, func(ctx context.Context, s *scope.Scope) error {
				for ; added < 50; added++ {
					s.Go(ctx, func(context.Context) error { ran++; return nil })
				}
				return nil
			}, scope.WithLimit(2))
		}).Get(ctx)
		require.NoError(t, err)
		assert.Equal(t, added, ran)
	})
}
