package executor_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/scope"
)

func TestGuarantee02RightEnding_BeforeTheRunCancellationComesFirst(t *testing.T) {
	each(t, allWays, func(t *testing.T, submit way) {
		type reasons struct {
			cancelled, expired bool
			status             result.Status
			err                error
		}
		cases := map[string]reasons{
			"cancelled": {true, false, result.Cancelled, context.Canceled},
			"expired":   {false, true, result.TimedOut, context.DeadlineExceeded},
			"both":      {true, true, result.Cancelled, context.Canceled},
		}
		for when, delay := range map[string]time.Duration{"at submission": 0, "at its turn": time.Second} {
			t.Run(when, func(t *testing.T) {
				eachBubble(t, config{Workers: 1}, cases, func(t *testing.T, r *rig, c reasons) {
					r.post(takes(time.Minute))
					further, cancel := context.WithCancel(t.Context())
					defer cancel()
					opts := []executor.Option{executor.WithCancellation(further)}
					if c.expired {
						opts = append(opts, executor.WithDeadline(time.Now().Add(delay)))
					}
					if c.cancelled {
						time.AfterFunc(2*delay, cancel)
					}
					synctest.Wait()
					got := submit(t.Context(), r, r.never(), opts...)
					assert.EqualValues(t, 1, countOf(r.idle().Counts, c.status))
					require.ErrorIs(t, got.wait(t.Context()), c.err)
				})
			})
		}
	})
}

func TestGuarantee02RightEnding_AfterTheRun(t *testing.T) {
	ctxErr := func(ctx context.Context) error { return ctx.Err() }
	wrapped := func(ctx context.Context) error { return fmt.Errorf("query: %w", ctx.Err()) }
	type run struct {
		cancelled, timedOut bool
		last                job
		status              result.Status
		matches             []error
	}
	cases := map[string]run{
		"own error beats both":           {true, true, fails, result.Failed, []error{errBoom}},
		"panic beats both":               {true, true, panics, result.Failed, []error{errBoom}},
		"panic with the context's error": {true, false, func(ctx context.Context) error { panic(ctx.Err()) }, result.Failed, nil},
		"timeout beats cancellation":     {true, true, ctxErr, result.TimedOut, []error{context.DeadlineExceeded}},
		"cancelled":                      {true, false, ctxErr, result.Cancelled, []error{context.Canceled, errCause}},
		"cancelled, wrapped":             {true, false, wrapped, result.Cancelled, []error{context.Canceled, errCause}},
		"cancelled, returns the cause":   {true, false, context.Cause, result.Cancelled, []error{context.Canceled, errCause}},
		"timed out, wrapped":             {false, true, wrapped, result.TimedOut, []error{context.DeadlineExceeded}},
		"nil after a cancellation":       {true, false, nothing, result.Cancelled, []error{context.Canceled, errCause, result.ErrLate}},
		"nil after a timeout":            {false, true, nothing, result.TimedOut, []error{context.DeadlineExceeded, result.ErrLate}},
		"another context's error":        {false, false, func(context.Context) error { return context.Canceled }, result.Failed, nil},
	}
	each(t, allWays, func(t *testing.T, submit way) {
		eachBubble(t, config{}, cases, func(t *testing.T, r *rig, c run) {
			further, cancel := context.WithCancelCause(t.Context())
			defer cancel(nil)
			opts := []executor.Option{executor.WithCancellation(further)}
			if c.timedOut {
				opts = append(opts, executor.WithTimeout(time.Second))
			}
			err := submit(t.Context(), r, func(ctx context.Context) error {
				if c.cancelled {
					cancel(errCause)
				}
				time.Sleep(time.Minute)
				return c.last(ctx)
			}, opts...).wait(t.Context())
			assert.EqualValues(t, 1, countOf(r.idle().Counts, c.status))
			for _, target := range c.matches {
				require.ErrorIs(t, err, target)
			}
			assert.Equal(t, slices.Contains(c.matches, result.ErrLate), errors.Is(err, result.ErrLate))
		})
	})
}

func TestGuarantee02RightEnding_InheritedDeadlineCarriesItsCause(t *testing.T) {
	eachBubble(t, config{}, waysWithFuture, func(t *testing.T, r *rig, submit way) {
		ctx, cancel := context.WithTimeoutCause(t.Context(), time.Second, errCause)
		defer cancel()
		got := submit(ctx, r, untilCancelled)
		err := got.wait(t.Context())
		require.ErrorIs(t, err, context.DeadlineExceeded)
		require.ErrorIs(t, err, errCause)
		assert.Equal(t, result.TimedOut, got.status())
	})
}

// The clock passes a deadline a moment before the context's timer fires.
func TestGuarantee02RightEnding_ChildOfAParentThatHasJustTimedOut(t *testing.T) {
	r := newRig(t, config{Workers: 1})
	for range 200 {
		var child *result.Future[int]
		_ = r.call(t.Context(), func(ctx context.Context) error {
			ctx.Done()
			for deadline, _ := ctx.Deadline(); time.Until(deadline) > 0; {
				continue
			}
			child = r.submit(ctx, r.never())
			return nil
		}, executor.WithTimeout(50*time.Microsecond))
		require.Equal(t, result.TimedOut, child.Status())
	}
}

func TestGuarantee02RightEnding_LateWorkKeepsItsValueAndIsNotRetried(t *testing.T) {
	bubble(t, config{}, func(t *testing.T, r *rig) {
		h := r.start(takes(time.Minute), executor.WithTimeout(time.Second), executor.WithRetry(retries{attempts: 3}))
		value, err := h.Get(t.Context())
		require.ErrorIs(t, err, result.ErrLate)
		assert.Equal(t, answer, value)
		assert.Equal(t, time.Minute, h.Duration(), "nothing is interrupted by force")
		assert.Zero(t, r.idle().Retries)

		assert.NoError(t, r.Spread(t.Context(), 1, takes(time.Minute), executor.WithTimeout(time.Second)))
	})
}

func TestGuarantee02RightEnding_TimeoutCountsFromTheStartAndDeadlineDoesNot(t *testing.T) {
	const ms = time.Millisecond
	eachBubble(t, config{Workers: 1}, allWays, func(t *testing.T, r *rig, submit way) {
		r.post(takes(200 * ms))
		timeout := submit(t.Context(), r, takes(10*ms), executor.WithTimeout(50*ms))
		deadline := submit(t.Context(), r, r.never(), executor.WithDeadline(time.Now().Add(50*ms)))
		require.NoError(t, timeout.wait(t.Context()))
		require.ErrorIs(t, deadline.wait(t.Context()), context.DeadlineExceeded)
		assert.EqualValues(t, 1, r.idle().TimedOut)
	})
}

func TestGuarantee02RightEnding_DefaultTimeout(t *testing.T) {
	eachBubble(t, config{DefaultTimeout: time.Second}, allWays, func(t *testing.T, r *rig, submit way) {
		ctx := t.Context()
		lasts := func(opts ...executor.Option) time.Duration {
			return elapsed(func() {
				require.ErrorIs(t, submit(ctx, r, untilCancelled, opts...).wait(ctx), context.DeadlineExceeded)
			})
		}
		assert.Equal(t, time.Second, lasts())
		assert.Equal(t, time.Minute, lasts(executor.WithTimeout(time.Minute)))
		assert.NoError(t, submit(ctx, r, takes(time.Hour), executor.WithTimeout(0)).wait(ctx))
		assert.NoError(t, submit(ctx, r, takes(time.Hour), executor.WithTimeout(math.MaxInt64)).wait(ctx))
	})
}

func TestGuarantee02RightEnding_LateWorkFailsNoScope(t *testing.T) {
	bubble(t, config{}, func(t *testing.T, r *rig) {
		s := scope.New(t.Context(), r.Executor)
		s.Go(t.Context(), takes(time.Minute), executor.WithTimeout(time.Second))
		s.Go(t.Context(), takes(time.Hour))
		require.NoError(t, s.Wait())
		assert.EqualValues(t, 1, r.idle().Completed)
	})
}
