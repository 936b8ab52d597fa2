package execotel_test

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/heddle/heddle/adapters/execotel"
	"github.com/heddle/heddle/executor"
)

func take(d time.Duration) func(context.Context) error {
	return func(context.Context) error {
		time.Sleep(d)
		return nil
	}
}

func TestSpanDescribesTheTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x := newTraced(t, executor.Config{Name: "io", Workers: 1})
		x.post("first", take(2*time.Second))
		synctest.Wait()
		handle := executor.Start(x.request, x.Executor, func(ctx context.Context) (int, error) { return 1, take(time.Second)(ctx) },
			executor.WithName("second"), executor.WithPriority(executor.High), executor.WithKey("account"))

		s := x.only("second")
		assert.Equal(t, map[string]string{
			"heddle.executor":        "io",
			"heddle.task.id":         strconv.FormatUint(handle.ID(), 10),
			"heddle.worker.id":       "1",
			"heddle.task.priority":   "high",
			"heddle.task.queue_wait": "2",
			"heddle.task.key":        "account",
			"heddle.status":          "completed",
		}, values(s.Attributes()))
		assert.Equal(t, time.Second, s.EndTime().Sub(s.StartTime()))
	})
}

func TestUnnamedTaskHasTheNameOfItsFunction(t *testing.T) {
	x := newTraced(t, executor.Config{})
	x.post("", succeed)
	x.only("github.com/heddle/heddle/adapters/execotel_test.succeed")
}

func TestSpansFollowSubmissions(t *testing.T) {
	x := newTraced(t, executor.Config{Workers: 1})
	other := newExecutor(t, executor.Config{Name: "other", Observers: x.Config().Observers})
	x.post("posted", func(ctx context.Context) error {
		own := x.mark(ctx, "own")
		_, err := executor.Submit(ctx, other, func(ctx context.Context) (int, error) {
			return 0, x.Post(ctx, succeed, executor.WithName("back"))
		}, executor.WithName("submitted")).Get(ctx)
		return errors.Join(err, x.Post(own, succeed, executor.WithName("dedicated"), executor.Dedicated()), other.WaitIdle(ctx))
	})
	assert.ElementsMatch(t, []string{
		"request", "request/posted", "request/posted/own", "request/posted/own/dedicated",
		"request/posted/submitted", "request/posted/submitted/back",
	}, x.paths())
}

func TestNewTraceLinksToTheSubmitter(t *testing.T) {
	x := newTraced(t, executor.Config{})
	x.post("linked", func(ctx context.Context) error { return x.Post(ctx, succeed, executor.WithName("child")) }, executor.NewTrace())
	require.NoError(t, x.Post(context.Background(), succeed, executor.WithName("alone"), executor.NewTrace()))

	assert.ElementsMatch(t, []string{"request", "linked", "linked/child", "alone"}, x.paths())
	request, linked := x.only("request").SpanContext(), x.only("linked")
	assert.NotEqual(t, request.TraceID(), linked.SpanContext().TraceID())
	require.Len(t, linked.Links(), 1)
	assert.Equal(t, request, linked.Links()[0].SpanContext)
	assert.Empty(t, x.only("alone").Links())
}

// sampleIf is a sampler made from a function.
type sampleIf func(sdktrace.SamplingParameters) bool

func (sampleIf) Description() string { return "sampleIf" }

func (keep sampleIf) ShouldSample(p sdktrace.SamplingParameters) sdktrace.SamplingResult {
	if keep(p) {
		return sdktrace.AlwaysSample().ShouldSample(p)
	}
	return sdktrace.NeverSample().ShouldSample(p)
}

func TestUnsampledTaskLeavesItsAncestorsSpanAlone(t *testing.T) {
	sampler := sampleIf(func(p sdktrace.SamplingParameters) bool { return p.Name != "unsampled" })
	x := newTraced(t, executor.Config{}, sdktrace.WithSampler(sampler))
	// The first task of each executor has the same ID.
	other := newExecutor(t, executor.Config{Observers: x.Config().Observers})
	x.post("parent", func(ctx context.Context) error {
		return errors.Join(other.Post(ctx, succeed, executor.WithName("unsampled")), other.WaitIdle(ctx), errBroken)
	})
	assert.Equal(t, "failed", values(x.only("parent").Attributes())["heddle.status"])
}

func TestTwoTracingObserversEachEndTheirOwnSpan(t *testing.T) {
	second := tracetest.NewSpanRecorder()
	x := newTraced(t, executor.Config{Observers: []executor.Observer{
		execotel.Observer(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(second))),
	}})
	x.post("task", succeed)
	x.only("task")
	assert.Len(t, second.Ended(), 1)
}

func TestNilProviderMeansTheGlobalOne(t *testing.T) {
	ex := newExecutor(t, executor.Config{Observers: []executor.Observer{execotel.Observer(nil, execotel.WithMeterProvider(nil))}})
	value, err := executor.Submit(t.Context(), ex, func(context.Context) (int, error) { return 7, nil }).Get(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 7, value)
}

// retryTwice allows three attempts, a second apart.
type retryTwice struct{}

func (retryTwice) Delay(attempt int, _ error) (time.Duration, bool) { return time.Second, attempt < 3 }

func TestAttemptsShowInTheTrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x := newTraced(t, executor.Config{})
		began, attempts := time.Now(), []func(context.Context) error{fail(errBroken), awaitEnd, succeed}
		x.post("flaky", func(ctx context.Context) error {
			info, _ := executor.Current(ctx)
			return attempts[info.Attempt-1](ctx)
		}, executor.WithRetry(retryTwice{}), executor.WithTimeout(time.Minute))

		require.ElementsMatch(t, []string{"request", "request/flaky", "request/flaky/failed attempt", "request/flaky/failed attempt"}, x.paths())
		task, failed := x.only("flaky"), x.named("failed attempt")
		assert.Equal(t, codes.Unset, task.Status().Code)
		assert.Equal(t, "3", values(task.Attributes())["heddle.task.attempt"])
		assert.Equal(t, sdktrace.Status{Code: codes.Error, Description: "broken"}, failed[0].Status())
		assert.Subset(t, values(failed[1].Attributes()), map[string]string{"heddle.task.attempt": "2", "heddle.status": "timed_out"})
		assert.Equal(t, time.Second, failed[1].StartTime().Sub(began))
		assert.Equal(t, time.Minute, failed[1].EndTime().Sub(failed[1].StartTime()))
	})
}

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc) //nolint:gosec // No heap is that large.
}

// longChain is shorter under the race detector, where a million tasks take most
// of a minute. A leak of one pointer for each task still shows.
func longChain() int {
	if build, ok := debug.ReadBuildInfo(); ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return 40_000
	}
	return 1_000_000
}

func TestTaskThatRepostsItselfUsesConstantMemory(t *testing.T) {
	for name, chain := range map[string]struct {
		length int
		opts   []executor.Option
	}{
		"in one trace":  {length: longChain()},
		"in new traces": {length: 20_000, opts: []executor.Option{executor.NewTrace()}},
	} {
		t.Run(name, func(t *testing.T) {
			ex := newExecutor(t, executor.Config{Workers: 1, Observers: []executor.Observer{execotel.Observer(sdktrace.NewTracerProvider())}})
			var step func(context.Context) error
			var early, late int64
			runs := 0
			step = func(ctx context.Context) error {
				switch runs++; runs {
				case 1000:
					early = liveBytes()
				case chain.length:
					late = liveBytes()
					return nil
				}
				return ex.Post(ctx, step, chain.opts...)
			}
			require.NoError(t, ex.Post(t.Context(), step))
			require.NoError(t, ex.WaitIdle(t.Context()))
			require.Equal(t, chain.length, runs)
			assert.Less(t, late-early, int64(256<<10))
		})
	}
}
