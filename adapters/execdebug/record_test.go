package execdebug

import (
	"context"
	"runtime"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
)

func TestChartsHaveAPastBeforeTheFirstLook(t *testing.T) {
	inBubble(t, executor.Config{Workers: 1}, func(t *testing.T, f *fixture) {
		// Task i waits for i*9.9 ms. Those up to 101 start within the first second.
		for i := range 300 {
			var err error
			if i < 5 {
				err = errBroken
			}
			f.post("step", taking(9900*time.Microsecond, err))
		}
		synctest.Sleep(2 * time.Second)

		history := f.view().History
		require.Len(t, history, 2)
		first := history[0]
		assert.Equal(t, []float64{101, 5}, []float64{first.Ended, first.Failed})
		assert.Equal(t, []int{198, 1}, []int{first.Pending, first.Running})
		assert.InEpsilonSlice(t, []float64{0.495, 0.901, 0.990}, []float64{first.Wait.P50, first.Wait.P90, first.Wait.P99}, 0.07)
		assert.InEpsilon(t, 1.5, history[1].Wait.P50, 0.07, "each point has the waits of its own second")
	})
}

func TestHistoryIsBounded(t *testing.T) {
	inBubble(t, executor.Config{}, func(t *testing.T, f *fixture) {
		f.post("long", forever)
		synctest.Sleep(10 * historyLength)
		assert.Len(t, f.view().History, int(historyLength/samplePeriod)+1)
	})
}

func TestIdleExecutorHasNoTimer(t *testing.T) {
	inBubble(t, executor.Config{}, func(t *testing.T, f *fixture) {
		synctest.Sleep(time.Minute)
		f.post("one", taking(0, nil))
		synctest.Sleep(time.Minute)
		assert.Len(t, f.view().History, 2, "the second with the task, and the one that found nothing")
		synctest.Sleep(30 * time.Second)
		assert.Len(t, f.view().History, 3, "a look asks for one more")
	})
}

func TestPausedQueueIsChartedWhileSomebodyLooks(t *testing.T) {
	inBubble(t, executor.Config{}, func(t *testing.T, f *fixture) {
		f.ex.Pause()
		f.post("held", forever)
		assert.Equal(t, "paused", f.view().State)
		synctest.Sleep(samplePeriod)
		assert.Equal(t, 1, f.view().History[0].Pending)
	})
}

func TestPercentilesAreWithinSevenPercent(t *testing.T) {
	for d := 100 * time.Nanosecond; d < 72*time.Hour; d += d / 50 {
		var h histogram
		h.add(d)
		require.InEpsilon(t, d.Seconds(), h.percentiles().P99, 0.07)
	}
	var h histogram
	assert.Nil(t, h.percentiles())
	h.add(-time.Second)
	h.add(1<<63 - 1)
	assert.Less(t, h.percentiles().P50, 1e-8)
	assert.Greater(t, h.percentiles().P99, (72 * time.Hour).Seconds())
}

func TestStallIsLoggedOnceWhileTheTaskRuns(t *testing.T) {
	inBubble(t, executor.Config{Name: "io", Workers: 2}, func(t *testing.T, f *fixture) {
		f.post("stuck", taking(time.Minute, nil), executor.WithKey("k"), executor.WithAffinity(2))
		f.post("slow", taking(defaultStallThreshold-time.Millisecond, nil), executor.WithAffinity(1))
		synctest.Sleep(defaultStallThreshold)
		view := f.view()
		want := []map[any]any{{
			"executor": "io", "task": "stuck", "task_id": view.Oldest[0].ID, "key": "k", "worker": 2, "attempt": 1,
			"age": defaultStallThreshold, "threshold": defaultStallThreshold,
		}}
		assert.Equal(t, want, f.logged())
		assert.Equal(t, 1, view.Totals.Stalled)
		f.waitIdle()
		assert.Equal(t, want, f.logged())
	})
}

func TestEachAttemptThatStallsIsLoggedButNotTheWaitBetween(t *testing.T) {
	inBubble(t, executor.Config{}, func(t *testing.T, f *fixture) {
		// Each attempt starts and ends between two samples.
		f.post("flaky", taking(200*time.Millisecond, errBroken), executor.WithRetry(onceMore(time.Minute)))
		f.waitIdle()
		require.Len(t, f.logged(), 2)
		for i, line := range f.logged() {
			assert.Equal(t, []any{i + 1, 200 * time.Millisecond}, []any{line["attempt"], line["age"]})
		}
	}, WithStallThreshold(100*time.Millisecond))
}

func TestZeroThresholdLogsNothing(t *testing.T) {
	inBubble(t, executor.Config{}, func(t *testing.T, f *fixture) {
		f.post("long", taking(time.Hour, nil))
		f.waitIdle()
		assert.Empty(t, f.logged())
	}, WithStallThreshold(0))
}

func TestChainOfTasksLetsGoOfItsPast(t *testing.T) {
	inBubble(t, executor.Config{Workers: 1}, func(t *testing.T, f *fixture) {
		var runs []weak.Pointer[run]
		var link func(context.Context) error
		link = func(ctx context.Context) error {
			if runs = append(runs, weak.Make(ctx.Value(f.monitor).(*run))); len(runs) == 1000 {
				return forever(ctx)
			}
			return f.ex.Post(ctx, link)
		}
		f.post("first", link)
		synctest.Sleep(0)
		runtime.GC()
		assert.Nil(t, runs[500].Value())
		assert.NotNil(t, runs[999].Value())
	}, ProfileLabels())
}

func BenchmarkPost(b *testing.B) {
	plain, _ := New()
	labelled, _ := New(ProfileLabels())
	for name, observer := range map[string]executor.Observer{"empty observer": emptyObserver{}, "monitor": plain, "labels": labelled} {
		b.Run(name, func(b *testing.B) {
			ex, err := executor.New(executor.Config{Observers: []executor.Observer{observer}})
			require.NoError(b, err)
			fn, ctx := taking(0, nil), context.Background()
			for b.Loop() {
				_ = ex.Post(ctx, fn)
			}
			require.NoError(b, ex.Shutdown(ctx))
		})
	}
}

type emptyObserver struct{}

func (emptyObserver) TaskStarted(ctx context.Context, _ executor.Info) context.Context { return ctx }
func (emptyObserver) TaskEnded(context.Context, executor.Info)                         {}
