package retry_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/heddle/heddle/adapters/execotel"
	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/internal/bubble"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/retry"
)

// What a waiting task holds and counts as is tested in package ratelimit, for
// attempts and tokens alike.

func fourAttempts() executor.Option {
	return executor.WithRetry(retry.Policy{Attempts: 4, InitialDelay: time.Second, Jitter: retry.NoJitter})
}

func TestHowAttemptsEnd(t *testing.T) {
	always := func(err error) func(context.Context) error { return func(context.Context) error { return err } }
	hang := func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }
	for name, c := range map[string]struct {
		fn                func(context.Context) error
		timeout, deadline time.Duration
		starts            []float64
		status            result.Status
		err               error
	}{
		"the third succeeds": {fn: func(ctx context.Context) error {
			if info, _ := executor.Current(ctx); info.Attempt < 3 {
				return errBroken
			}
			return nil
		}, starts: []float64{0, 1, 3}, status: result.Completed},
		"all fail":                       {always(errBroken), 0, 0, []float64{0, 1, 3, 7}, result.Failed, errBroken},
		"an error names its delay":       {always(retry.After(time.Minute, errBroken)), 0, 0, []float64{0, 60, 120, 180}, result.Failed, errBroken},
		"a permanent error":              {always(retry.Permanent(errBroken)), 0, 0, []float64{0}, result.Failed, errBroken},
		"a panic":                        {func(context.Context) error { panic(errBroken) }, 0, 0, []float64{0}, result.Failed, errBroken},
		"a late success":                 {func(ctx context.Context) error { <-ctx.Done(); return nil }, time.Second, 0, []float64{0}, result.TimedOut, result.ErrLate},
		"a timeout is for each attempt":  {hang, 10 * time.Second, 0, []float64{0, 11, 23, 37}, result.TimedOut, context.DeadlineExceeded},
		"a deadline during an attempt":   {hang, 10 * time.Second, 15 * time.Second, []float64{0, 11}, result.TimedOut, context.DeadlineExceeded},
		"a deadline between two of them": {always(errBroken), 0, 5 * time.Second, []float64{0, 1, 3}, result.TimedOut, errBroken},
	} {
		t.Run(name, func(t *testing.T) {
			bubble.Run(t, executor.Config{Workers: 1}, func(t *testing.T, ex *bubble.Executor) {
				opts := []executor.Option{fourAttempts(), executor.WithTimeout(c.timeout)}
				if c.deadline > 0 {
					opts = append(opts, executor.WithDeadline(time.Now().Add(c.deadline)))
				}
				future := executor.Submit(t.Context(), ex.Executor, func(ctx context.Context) (int, error) {
					_ = ex.Mark(ctx)
					return 0, c.fn(ctx)
				}, opts...)
				_, err := future.Get(t.Context())
				require.ErrorIs(t, err, c.err)
				assert.Equal(t, c.status, future.Status())
				assert.Equal(t, bubble.Seconds(c.starts...), ex.Times.All())
				if c.deadline > 0 {
					assert.Equal(t, c.deadline, ex.Elapsed())
				}
				require.NoError(t, ex.WaitIdle(t.Context()))
				assert.EqualValues(t, 1, ex.Stats().Submitted)
			})
		})
	}
}

func TestAttemptsShowInTheTraceAndAreReportedOnce(t *testing.T) {
	spans := tracetest.NewSpanRecorder()
	observer := execotel.Observer(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)))
	bubble.Run(t, executor.Config{Observers: []executor.Observer{observer}}, func(t *testing.T, ex *bubble.Executor) {
		origin := time.Now()
		require.NoError(t, ex.Post(t.Context(), func(ctx context.Context) error { return errors.Join(ex.Mark(ctx), errBroken) }, fourAttempts()))
		require.NoError(t, ex.WaitIdle(t.Context()))
		assert.Len(t, ex.Errors.All(), 1)
		assert.EqualValues(t, 3, ex.Stats().Retries)

		require.Len(t, spans.Ended(), 4)
		failed, task := spans.Ended()[:3], spans.Ended()[3]
		for i, attempt := range failed {
			assert.Equal(t, task.SpanContext(), attempt.Parent())
			assert.Equal(t, ex.Times.All()[i], attempt.StartTime().Sub(origin))
		}
	})
}
