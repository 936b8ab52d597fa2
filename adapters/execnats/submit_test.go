package execnats_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/baggage"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/heddle/heddle/adapters/execnats"
	"github.com/heddle/heddle/adapters/execotel"
	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/retry"
)

func TestOptionsCrossTheWire(t *testing.T) {
	r := newRig(t, execnats.Config{})
	seen := make(chan executor.Info, 1)
	r.serveOn(r.executor(executor.Config{DefaultTimeout: time.Hour}), double.Handler(func(ctx context.Context, n int) (int, error) {
		info, _ := executor.Current(ctx)
		seen <- info
		return 2 * n, nil
	}))

	inherited, _ := r.ctx.Deadline()
	deadline := inherited.Add(-time.Second)
	r.expect(42, double.Submit(r.ctx, r.fleet, 21, executor.WithName("mine"), executor.WithPriority(executor.High),
		executor.WithFlags(5), executor.WithTimeout(0), executor.WithDeadline(deadline), executor.NewTrace()))
	info := receive(r, seen)
	assert.Equal(t, "mine", info.Name)
	assert.Equal(t, executor.High, info.Priority)
	assert.Equal(t, uint32(5), info.Flags)
	assert.Zero(t, info.Timeout)
	assert.True(t, info.NewTrace)
	assert.True(t, deadline.Equal(info.Deadline))

	r.expect(2, double.Submit(r.ctx, r.fleet, 1))
	info = receive(r, seen)
	assert.Equal(t, "double", info.Name)
	assert.Equal(t, time.Hour, info.Timeout)
	assert.True(t, inherited.Equal(info.Deadline))

	r.post(1)
	assert.Zero(t, receive(r, seen).Deadline)
	r.expect(2, double.Submit(r.ctx, r.fleet, 1, executor.Detached()))
	assert.Zero(t, receive(r, seen).Deadline)
}

type ownPolicy struct{}

func (ownPolicy) Delay(int, error) (time.Duration, bool) { return 0, true }

func TestBadSubmissionsAreRefused(t *testing.T) {
	r := newRig(t, execnats.Config{})
	refused := func(err error, text string) {
		t.Helper()
		require.ErrorIs(t, err, result.ErrRejected)
		require.ErrorContains(t, err, text)
	}
	for text, opt := range map[string]executor.Option{
		"WithKey":        executor.WithKey("k"),
		"WithAffinity":   executor.WithAffinity(1),
		"Dedicated":      executor.Dedicated(),
		"AllowAfterStop": executor.AllowAfterStop(),
		"OnDone":         executor.OnDone(func(error) {}),
		"WithWhenFull":   executor.WithWhenFull(executor.Block),
		"ownPolicy":      executor.WithRetry(ownPolicy{}),
		"Attempts":       executor.WithRetry(retry.Policy{Attempts: -1}),
		"WithTimeout":    executor.WithTimeout(-1),
		"WithDelay":      execnats.WithDelay(-1),
		"ten years":      execnats.WithDelay(math.MaxInt64),
	} {
		refused(double.Post(r.ctx, r.fleet, 1, opt), text)
		h := double.Start(r.ctx, r.fleet, 1, opt)
		_, err := h.Get(r.ctx)
		refused(err, text)
		require.Equal(t, result.Rejected, h.Status())
		require.NoError(t, h.Cancel(r.ctx))
	}
	var none context.Context
	refused(double.Post(r.ctx, r.fleet, 1, executor.WithCancellation(r.ctx)), "WithCancellation")
	refused(double.Post(none, r.fleet, 1), "ctx is nil")
	refused(double.Post(r.ctx, nil, 1), "fleet is nil")
	refused(execnats.Kind[int, int]{}.Post(r.ctx, r.fleet, 1), "name")
	refused(execnats.NewKind[int, int](strings.Repeat("x", 65)).Post(r.ctx, r.fleet, 1), "name")
	refused(execnats.NewKind[float64, int]("nan").Post(r.ctx, r.fleet, math.NaN()), "cannot be encoded")
	err := execnats.NewKind[string, int]("big").Post(r.ctx, r.fleet, strings.Repeat("x", 1<<20))
	refused(err, "limit")
	require.ErrorIs(t, err, execnats.ErrTooLarge)
	assert.Zero(t, r.stored("TASKS"))

	local := r.executor(executor.Config{})
	refused(local.Post(r.ctx, func(context.Context) error { return nil }, execnats.WithDelay(time.Second)), "WithDelay applies only")
}

func TestPostOutlivesItsContext(t *testing.T) {
	r := newRig(t, execnats.Config{})
	ended, cancel := context.WithCancel(r.ctx)
	cancel()
	require.NoError(t, double.Post(ended, r.fleet, 1))
	require.NoError(t, double.Post(ended, r.fleet, 2, execnats.WithIdempotencyKey("k")))
	assert.Equal(t, result.Cancelled, double.Submit(ended, r.fleet, 3).Status())
	assert.Equal(t, 2, r.stored("TASKS"))
}

func TestEndingsReachTheFuture(t *testing.T) {
	r := newRig(t, execnats.Config{})
	kind := execnats.NewKind[string, string]("endings")
	r.serve(4, kind.Handler(func(ctx context.Context, how string) (string, error) {
		switch how {
		case "fail":
			return "", errors.New("no\r\nluck")
		case "own deadline":
			return "", context.DeadlineExceeded
		case "panic":
			panic("boom")
		case "huge":
			return strings.Repeat("x", 1<<20), nil
		case "late":
			<-ctx.Done()
			return "done anyway", nil
		}
		<-ctx.Done()
		return "", ctx.Err()
	}))
	run := func(how string, want result.Status, opts ...executor.Option) (string, error) {
		future := kind.Submit(r.ctx, r.fleet, how, opts...)
		value, err := future.Get(r.ctx)
		assert.Equal(t, want, future.Status(), how)
		return value, err
	}
	soon, again := executor.WithTimeout(time.Millisecond), executor.WithRetry(retry.Policy{Attempts: retry.Forever})

	_, err := run("fail", result.Failed)
	require.EqualError(t, err, "no\r\nluck")
	_, err = run("own deadline", result.Failed)
	require.Error(t, err)
	_, err = run("huge", result.Failed, again)
	require.ErrorContains(t, err, "too large")
	_, err = run("wait", result.TimedOut, soon)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	_, err = run("panic", result.Failed, again)
	var panicked *result.PanicError
	require.ErrorAs(t, err, &panicked)
	assert.Equal(t, "boom", panicked.Value)
	assert.Contains(t, string(panicked.Stack), "submit_test.go")
	value, err := run("late", result.TimedOut, soon, again)
	require.ErrorIs(t, err, result.ErrLate)
	assert.Equal(t, "done anyway", value)

	letters := r.letters()
	require.Len(t, letters, 5, "all but the late one")
	assert.Equal(t, "no\r\nluck", letters[0].Reason)
}

func TestTraceContinuesOnTheWorker(t *testing.T) {
	r := newRig(t, execnats.Config{})
	spans := tracetest.NewSpanRecorder()
	provider := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans))
	ex := r.executor(executor.Config{Observers: []executor.Observer{execotel.Observer(provider)}})
	r.serveOn(ex, double.Handler(func(ctx context.Context, _ int) (int, error) {
		return len(baggage.FromContext(ctx).Member("tenant").Value()), nil
	}))

	bag, err := baggage.Parse("tenant=abc")
	require.NoError(t, err)
	ctx, parent := provider.Tracer("test").Start(baggage.ContextWithBaggage(r.ctx, bag), "request")
	r.expect(3, double.Submit(ctx, r.fleet, 1))
	require.NoError(t, ex.WaitIdle(r.ctx))

	require.Len(t, spans.Ended(), 1)
	span := spans.Ended()[0]
	assert.Equal(t, "double", span.Name())
	assert.Equal(t, parent.SpanContext().WithRemote(true), span.Parent())
}

func TestFullStreamRefusesAndKeepsWhatItHas(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]execnats.Config{"tasks": {MaxTasks: 5}, "bytes": {MaxBytes: 1000}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, config)
			again := executor.WithRetry(retry.Policy{InitialDelay: time.Millisecond})
			accepted, err := -1, error(nil)
			for err == nil && accepted < 100 {
				accepted++
				err = double.Post(r.ctx, r.fleet, accepted, again)
			}
			require.ErrorIs(t, err, result.ErrQueueFull)
			require.ErrorIs(t, err, result.ErrRejected)

			r.config.MaxTasks, r.config.MaxBytes = 0, 0 // keeps the stream's limits
			require.ErrorIs(t, double.Post(r.ctx, r.open(), 0, again), result.ErrQueueFull)
			_, err = execnats.Open(r.ctx, execnats.Config{URL: r.config.URL, MaxTasks: 2})
			require.ErrorContains(t, err, "could drop tasks")

			// Each fails once, since a retry must not need room in the stream.
			done := make(chan int, 100)
			r.serve(1, double.Handler(func(ctx context.Context, n int) (int, error) {
				if d, _ := execnats.Current(ctx); d.Attempt == 1 {
					return 0, errors.New("not yet")
				}
				done <- n
				return 0, nil
			}))
			var want, got []int
			for n := range accepted {
				want, got = append(want, n), append(got, receive(r, done))
			}
			assert.ElementsMatch(t, want, got)
		})
	}
}

func TestIdempotencyKeyMakesOneTask(t *testing.T) {
	r := newRig(t, execnats.Config{})
	key := execnats.WithIdempotencyKey("order 7.* >\r\n")
	futures := make([]*result.Future[int], 5)
	var producers sync.WaitGroup
	for i := range futures {
		fleet := r.open()
		producers.Go(func() {
			futures[i] = double.Submit(r.ctx, fleet, 21, key, executor.WithPriority(priorities[i]))
		})
	}
	producers.Wait()
	assert.Equal(t, 1, r.stored("TASKS"))

	impatient, cancel := context.WithCancel(r.ctx)
	joined := double.Submit(impatient, r.fleet, 21, key)
	cancel()
	_, err := joined.Get(r.ctx)
	require.ErrorIs(t, err, context.Canceled)

	g := openGate()
	r.serve(2, g.handler())
	for _, future := range futures {
		r.expect(42, future)
	}
	r.drained()
	r.expect(42, double.Submit(r.ctx, r.open(), 99, key))
	r.post(99, key)
	r.drained()
	assert.Len(t, g.started, 1)

	require.NoError(t, execnats.NewKind[int, int]("other").Post(r.ctx, r.fleet, 1, key))
	assert.Equal(t, 1, r.stored("TASKS"), "a key belongs to its kind")
}

func TestResultsExpire(t *testing.T) {
	r := newRig(t, execnats.Config{ResultTTL: time.Second})
	g := openGate()
	r.serve(1, g.handler())
	key := execnats.WithIdempotencyKey("k")
	r.post(1, key)
	r.drained()
	r.until("the outcome expires", func() bool { return r.stored("OUTCOMES") == 0 })
	r.post(2, key) // a future could miss an outcome that lasts a second
	assert.Equal(t, []int{1, 2}, []int{receive(r, g.started), receive(r, g.started)})
}

func TestNamesCannotAlterASubject(t *testing.T) {
	r := newRig(t, execnats.Config{Name: "my fleet.>"})
	names := []string{"a", "A", "a.b", "a_2eb", "*", ">", "a b\r\nPUB x 0", "../é%41", strings.Repeat("\xff", 64)}
	var handlers []execnats.Handler
	for i, name := range names {
		handlers = append(handlers, execnats.NewKind[bool, int](name).Handler(func(_ context.Context, fail bool) (int, error) {
			if fail {
				return 0, errors.New("asked to")
			}
			return i, nil
		}))
	}
	r.serve(2, handlers...)
	for i, name := range names {
		kind := execnats.NewKind[bool, int](name)
		r.expect(i, kind.Submit(r.ctx, r.fleet, false, execnats.WithIdempotencyKey(name)))
		_, err := kind.Submit(r.ctx, r.fleet, true).Get(r.ctx)
		require.Error(t, err)
		assert.Equal(t, name, r.letters()[i].Kind)
	}
}

func TestFutureOfAVanishedTaskEnds(t *testing.T) {
	r := newRig(t, execnats.Config{ResultTTL: time.Second})
	kept, deleted := double.Submit(r.ctx, r.fleet, 1), double.Submit(r.ctx, r.fleet, 2)
	require.NoError(t, must(r.js.Stream(r.ctx, "heddle_TASKS")).DeleteMsg(r.ctx, 2))
	_, err := deleted.Get(r.ctx)
	require.ErrorContains(t, err, "the task is gone")
	assert.False(t, kept.Status().Final())
}

func TestResultsThatEndTogetherMayExceedAMessage(t *testing.T) {
	t.Parallel()
	const tasks, maxPayload = 256, 16 << 10
	r := rigOn(t, execnats.Config{URL: startServer(t, &server.Options{JetStream: true, MaxPayload: maxPayload}).ClientURL()})
	repeat := execnats.NewKind[int, string]("repeat")
	var started sync.WaitGroup
	started.Add(tasks)
	futures := make([]*result.Future[string], tasks)
	for n := range futures { // some sizes share a receipt, and the rest are too large to
		futures[n] = repeat.Submit(r.ctx, r.fleet, 4*n)
	}
	r.serve(tasks, repeat.Handler(func(_ context.Context, n int) (string, error) {
		started.Done()
		started.Wait()
		return strings.Repeat("x", n), nil
	}))
	for n, future := range futures {
		text, err := future.Get(r.ctx)
		require.NoError(t, err)
		require.Len(t, text, 4*n)
	}
	r.drained()
	assert.Equal(t, "[]", r.reports())
}

// encoding/json reads 10,000 levels, and a receipt takes two of them.
func TestResultNestedTooDeepFailsAlone(t *testing.T) {
	t.Parallel()
	r := rigOn(t, execnats.Config{URL: startServer(t, &server.Options{JetStream: true, MaxPayload: 8 << 20}).ClientURL()})
	type list []list
	nest := execnats.NewKind[int, list]("nest")
	futures := map[int]*result.Future[list]{}
	for _, depth := range []int{1, 2, 9_998, 9_999, 10_001} {
		futures[depth] = nest.Submit(r.ctx, r.fleet, depth)
	}
	var started sync.WaitGroup
	started.Add(len(futures))
	r.serve(len(futures), nest.Handler(func(_ context.Context, depth int) (list, error) {
		value := list{}
		for range depth - 1 {
			value = list{value}
		}
		started.Done()
		started.Wait()
		return value, nil
	}))
	for depth, future := range futures {
		if _, err := future.Get(r.ctx); depth <= 9_998 {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, "exceeded max depth")
		}
	}
	r.drained()
}
