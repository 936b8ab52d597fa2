package executor_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

// onlyReport returns the one error that OnError has received.
func (r *rig) onlyReport() error {
	r.t.Helper()
	r.idle()
	require.Len(r.t, r.reports.all(), 1)
	return r.reports.all()[0]
}

func TestGuarantee04NothingSilent_EveryPanicIsReportedWithItsStack(t *testing.T) {
	eachBubble(t, config{}, allWays, func(t *testing.T, r *rig, submit way) {
		err := submit(t.Context(), r, panics, executor.WithName("resize")).wait(t.Context())
		for _, err := range []error{err, r.onlyReport()} {
			var panicked *result.PanicError
			require.ErrorAs(t, err, &panicked)
			assert.Equal(t, errBoom, panicked.Value)
			assert.Contains(t, string(panicked.Stack), "executor_test.panics")
		}
		assert.ErrorContains(t, r.onlyReport(), `"resize"`)
	})
}

func TestGuarantee04NothingSilent_OnlyPostedFailuresGoToOnError(t *testing.T) {
	eachBubble(t, config{}, waysWithFuture, func(t *testing.T, r *rig, submit way) {
		require.ErrorIs(t, submit(t.Context(), r, fails).wait(t.Context()), errBoom)
		r.post(fails)
		require.ErrorIs(t, r.onlyReport(), errBoom)
		assert.ErrorContains(t, r.onlyReport(), "executor_test.fails")
	})
}

func TestGuarantee04NothingSilent_OnErrorHasTheTasksValues(t *testing.T) {
	var got list[string]
	r := newRig(t, config{OnError: func(ctx context.Context, _ error) {
		got.add(fmt.Sprint(ctx.Value(requestKey{}), infoOf(ctx).Status, ctx.Err()))
	}})
	require.NoError(t, r.Post(request(t.Context(), 7), fails))
	r.idle()
	assert.Equal(t, []string{"7 failed <nil>"}, got.all())
}

func TestGuarantee04NothingSilent_DroppedPostedTasks(t *testing.T) {
	cases := map[string]func(*rig){
		"cleared from the queue": func(r *rig) {
			r.post(r.never())
			r.Clear()
		},
		"was dropped: context deadline exceeded": func(r *rig) {
			r.post(r.never(), executor.WithDeadline(time.Now().Add(time.Second)))
		},
		"100 posted tasks were dropped": func(r *rig) {
			for range 100 {
				r.post(r.never())
			}
			assert.Error(r.t, r.Shutdown(ended(nil)))
		},
	}
	for want, drop := range cases {
		bubble(t, config{Workers: 1}, func(t *testing.T, r *rig) {
			r.post(takes(time.Minute))
			synctest.Wait()
			drop(r)
			assert.ErrorContains(t, r.onlyReport(), want)
		})
	}
}

func TestGuarantee04NothingSilent_PanicAndGoexitCostNoWorker(t *testing.T) {
	eachBubble(t, config{Workers: 4}, map[string]job{"panic": panics, "Goexit": exits}, func(t *testing.T, r *rig, fn job) {
		for i := range 40 {
			r.post(fn, executor.WithAffinity(i%5))
		}
		assert.EqualValues(t, 40, r.idle().Failed)
		assert.Len(t, r.reports.all(), 40)
		r.holdAll()
		assert.Equal(t, 4, r.Stats().BusyWorkers)
	})
}

func TestGuarantee04NothingSilent_GoexitInAChildEndsItsWaiterToo(t *testing.T) {
	bubble(t, config{Workers: 1}, func(t *testing.T, r *rig) {
		require.ErrorIs(t, r.call(t.Context(), func(ctx context.Context) error { return r.call(ctx, exits) }), result.ErrGoexit)
		assert.EqualValues(t, 2, r.idle().Failed)
		r.run(nothing)
	})
}

// captureLog replaces the default logger until the end of the test.
func captureLog(t *testing.T) *bytes.Buffer {
	var text bytes.Buffer
	logger, writer, flags := slog.Default(), log.Writer(), log.Flags()
	t.Cleanup(func() {
		slog.SetDefault(logger)
		log.SetOutput(writer)
		log.SetFlags(flags)
	})
	slog.SetDefault(slog.New(slog.NewTextHandler(&text, nil)))
	return &text
}
