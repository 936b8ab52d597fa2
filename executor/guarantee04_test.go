package executor_test

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"log"
	"log/slog"
	"runtime"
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
	require.Len(r.t, r.reports.All(), 1)
	return r.reports.All()[0]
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
		got.Add(fmt.Sprint(ctx.Value(requestKey{}), infoOf(ctx).Status, ctx.Err()))
	}})
	require.NoError(t, r.Post(request(t.Context(), 7), fails))
	r.idle()
	assert.Equal(t, []string{"7 failed <nil>"}, got.All())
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
		": 1 posted task": func(r *rig) {
			r.post(r.never())
			assert.Error(r.t, r.Shutdown(ended(nil)))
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
		assert.Len(t, r.reports.All(), 40)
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

func TestGuarantee04NothingSilent_BrokenCallbacks(t *testing.T) {
	type broken struct {
		config config
		option executor.Option
		names  string
	}
	cases := map[string]broken{
		"TaskStarted panics": {names: "observer executor_test.hooks", config: config{
			Observers: hooks{started: func(context.Context, executor.Info) context.Context { panic(errBoom) }}.only(),
		}},
		"TaskStarted returns nil": {names: "observer executor_test.hooks", config: config{
			Observers: hooks{started: func(context.Context, executor.Info) context.Context { return nil }}.only(),
		}},
		"TaskEnded panics": {names: "observer executor_test.hooks", config: config{
			Observers: hooks{ended: func(context.Context, executor.Info) { panic(errBoom) }}.only(),
		}},
		"TaskEnded exits": {names: "observer executor_test.hooks", config: config{
			Observers: hooks{ended: func(context.Context, executor.Info) { runtime.Goexit() }}.only(),
		}},
		"OnDone panics": {names: "OnDone", option: executor.OnDone(func(error) { panic(errBoom) })},
		"OnDone exits":  {names: "OnDone", option: executor.OnDone(func(error) { runtime.Goexit() })},
		"KeyLimit panics": {names: "Config.KeyLimit", option: executor.WithKey("k"), config: config{
			KeyLimit: func(string) (int, int) { panic(errBoom) },
		}},
		"KeyLimit is negative": {names: "Config.KeyLimit", option: executor.WithKey("k"), config: config{
			KeyLimit: func(string) (int, int) { return -1, -1 },
		}},
	}
	each(t, cases, func(t *testing.T, c broken) {
		c.config.Workers = 1
		bubble(t, c.config, func(t *testing.T, r *rig) {
			r.run(nothing, c.option)
			require.ErrorContains(t, r.onlyReport(), c.names)
			r.run(nothing)
		})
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

func TestGuarantee04NothingSilent_TheLastResortIsSlog(t *testing.T) {
	type unhandled struct {
		onError func(context.Context, error)
		fn      job
		want    string
	}
	var nilPointer *fs.PathError // its Error and Unwrap panic
	cases := map[string]unhandled{
		"no OnError":           {nil, panics, "executor_test.panics"},
		"OnError panics":       {func(context.Context, error) { panic("again") }, fails, "Config.OnError: panic: again"},
		"nil pointer as error": {nil, func(context.Context) error { return nilPointer }, "nil pointer dereference"},
	}
	each(t, cases, func(t *testing.T, c unhandled) {
		text := captureLog(t)
		ex, err := executor.New(config{OnError: c.onError})
		require.NoError(t, err)
		require.NoError(t, ex.Post(t.Context(), c.fn, executor.WithRetry(retries{attempts: 2})))
		require.NoError(t, ex.Shutdown(t.Context()))
		assert.Contains(t, text.String(), c.want)
	})
}

func TestGuarantee04NothingSilent_PostedTaskThatIsCutShortIsReportedOnlyForATimeout(t *testing.T) {
	bubble(t, config{Workers: 3}, func(t *testing.T, r *rig) {
		further, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		r.post(untilCancelled, executor.WithCancellation(further))
		r.post(takes(time.Minute), executor.WithTimeout(time.Second))
		r.post(untilCancelled, executor.WithTimeout(time.Second), executor.WithName("slow"))
		assert.ErrorContains(t, r.onlyReport(), `"slow" failed: context deadline exceeded`)
	})
}
