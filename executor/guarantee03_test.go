package executor_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/scope"
)

type requestKey struct{}

func request(ctx context.Context, id int) context.Context {
	return context.WithValue(ctx, requestKey{}, id)
}

func TestGuarantee03Contexts_TaskHasTheSubmittersValues(t *testing.T) {
	eachBubble(t, config{}, allWays, func(t *testing.T, r *rig, submit way) {
		var got any
		require.NoError(t, submit(request(t.Context(), 7), r, func(ctx context.Context) error {
			return r.call(ctx, func(ctx context.Context) error {
				got = ctx.Value(requestKey{})
				return nil
			}, executor.Detached())
		}).wait(t.Context()))
		assert.Equal(t, 7, got)
	})
}

func TestGuarantee03Contexts_CancellationAndDeadlineAreInheritedAtAnyDepth(t *testing.T) {
	eachBubble(t, config{Workers: 1}, waysWithFuture, func(t *testing.T, r *rig, submit way) {
		outer, cancel := context.WithCancelCause(within(t, time.Hour))
		want, _ := outer.Deadline()
		var nest func(depth int) job
		nest = func(depth int) job {
			return func(ctx context.Context) error {
				if depth > 0 {
					return submit(ctx, r, nest(depth-1)).wait(ctx)
				}
				deadline, _ := ctx.Deadline()
				assert.Equal(t, want, deadline)
				derived, stop := context.WithCancel(ctx)
				defer stop()
				cancel(errCause)
				<-derived.Done()
				assert.Equal(t, errCause, context.Cause(derived))
				return ctx.Err()
			}
		}
		require.ErrorIs(t, submit(outer, r, nest(20)).wait(t.Context()), errCause)
		assert.EqualValues(t, 21, r.idle().Cancelled)
	})
}

func TestGuarantee03Contexts_PostedAndDetachedWorkOutlivesTheRequest(t *testing.T) {
	eachBubble(t, config{Workers: 1}, allWays, func(t *testing.T, r *rig, submit way) {
		check := func(ctx context.Context) error {
			_, limited := ctx.Deadline()
			assert.False(t, limited)
			assert.NoError(t, context.Cause(ctx)) //nolint:testifylint // Require is for the test's own goroutine.
			assert.Equal(t, 7, ctx.Value(requestKey{}))
			return ctx.Err()
		}
		r.post(takes(time.Minute))
		for _, ctx := range []context.Context{within(t, time.Second), ended(nil)} {
			require.NoError(t, r.Post(request(ctx, 7), check))
			submit(request(ctx, 7), r, check, executor.Detached())
		}
		assert.EqualValues(t, 5, r.idle().Completed)
	})
}

func TestGuarantee03Contexts_WorkPostedFromAnHTTPHandler(t *testing.T) {
	r := newRig(t, config{})
	var got list[any]
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		assert.NoError(t, r.Post(request(req.Context(), 7), func(ctx context.Context) error {
			<-req.Context().Done()
			got.Add(ctx.Value(requestKey{}))
			return ctx.Err()
		}))
	}))
	defer server.Close()
	response, err := server.Client().Get(server.URL)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	assert.EqualValues(t, 1, r.idle().Completed)
	assert.Equal(t, []any{7}, got.All())
}

func TestGuarantee03Contexts_WithCancellationGivesNoValues(t *testing.T) {
	eachBubble(t, config{}, allWays, func(t *testing.T, r *rig, submit way) {
		further, cancel := context.WithCancelCause(request(t.Context(), 7))
		got := submit(t.Context(), r, func(ctx context.Context) error {
			assert.Nil(t, ctx.Value(requestKey{}))
			return untilCancelled(ctx)
		}, executor.WithCancellation(further))
		synctest.Wait()
		cancel(errCause)
		require.ErrorIs(t, got.wait(t.Context()), errCause)
		assert.EqualValues(t, 1, r.idle().Cancelled)
	})
}

func TestGuarantee03Contexts_ChildIsCutOffWhenItsParentReturns(t *testing.T) {
	each(t, map[string]int{"queued": 1, "running": 2}, func(t *testing.T, workers int) {
		eachBubble(t, config{Workers: workers}, waysWithFuture, func(t *testing.T, r *rig, submit way) {
			var child receipt
			r.run(func(ctx context.Context) error {
				child = submit(ctx, r, untilCancelled)
				time.Sleep(time.Second)
				return nil
			})
			err := child.wait(t.Context())
			require.ErrorIs(t, err, context.Canceled)
			require.ErrorContains(t, err, "Detached()")
			assert.Equal(t, result.Cancelled, child.status())
		})
	})
}

func TestGuarantee03Contexts_KeptContextStaysValid(t *testing.T) {
	r := newRig(t, config{Workers: 2})
	kept := make([]context.Context, 2_000)
	for i := range kept {
		require.NoError(t, r.Post(request(t.Context(), i), func(ctx context.Context) error {
			if kept[i] = ctx; i%2 == 0 {
				ctx.Done()
			}
			return nil
		}))
	}
	r.idle()
	ids := map[uint64]bool{}
	for i, ctx := range kept {
		<-ctx.Done()
		require.Equal(t, context.Canceled, ctx.Err())
		require.Equal(t, i, ctx.Value(requestKey{}))
		require.Equal(t, result.Completed, infoOf(ctx).Status)
		ids[infoOf(ctx).TaskID] = true
	}
	assert.Len(t, ids, len(kept))
	require.NoError(t, r.Post(kept[0], nothing))
	assert.ErrorIs(t, r.call(kept[0], r.never()), context.Canceled)
}

func TestGuarantee03Contexts_ScopesAndLoopsInheritToo(t *testing.T) {
	groups := map[string]func(context.Context, *rig, job) error{
		"scope": func(ctx context.Context, r *rig, fn job) error {
			s := scope.New(ctx, r.Executor)
			s.Go(ctx, fn)
			return s.Wait()
		},
		"Spread": func(ctx context.Context, r *rig, fn job) error { return r.Spread(ctx, 2, fn) },
		"Fork":   func(ctx context.Context, r *rig, fn job) error { return r.Fork(ctx, fn, fn) },
	}
	eachBubble(t, config{Workers: 2}, groups, func(t *testing.T, r *rig, group func(context.Context, *rig, job) error) {
		require.ErrorIs(t, group(request(within(t, time.Second), 7), r, func(ctx context.Context) error {
			deadline, _ := ctx.Deadline()
			assert.Equal(t, time.Second, time.Until(deadline))
			assert.Equal(t, 7, ctx.Value(requestKey{}))
			return untilCancelled(ctx)
		}), context.DeadlineExceeded)
	})
}

func TestGuarantee03Contexts_WithCancellationEndsATaskThatNeverCallsDone(t *testing.T) {
	eachBubble(t, config{Workers: 1}, allWays, func(t *testing.T, r *rig, submit way) {
		further := executor.WithCancellation(within(t, time.Second))
		submit(t.Context(), r, after(time.Minute, context.Context.Err), further)
		submit(t.Context(), r, r.never(), further)
		assert.EqualValues(t, 2, r.idle().TimedOut)
	})
}
