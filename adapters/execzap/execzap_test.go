package execzap_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.uber.org/goleak"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/heddle/heddle/adapters/execotel"
	"github.com/heddle/heddle/adapters/execzap"
	"github.com/heddle/heddle/executor"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// logged is an executor with one worker whose lines are kept.
type logged struct {
	*executor.Executor
	t      *testing.T
	logger *zap.Logger
	logs   *observer.ObservedLogs
}

func newLogged(t *testing.T, more ...executor.Observer) *logged {
	core, logs := observer.New(zap.DebugLevel)
	logger := zap.New(core, zap.AddStacktrace(zap.ErrorLevel))
	ex, err := executor.New(executor.Config{
		Name: "io", Workers: 1, DefaultTimeout: time.Minute,
		Observers: append([]executor.Observer{execzap.Observer(logger)}, more...),
		OnError:   execzap.OnError(logger),
	})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, ex.Shutdown(context.Background())) })
	return &logged{ex, t, logger, logs}
}

// lines waits for the tasks, and returns the level and message of each line.
func (l *logged) lines() (lines []string) {
	require.NoError(l.t, l.WaitIdle(context.Background()))
	for _, entry := range l.logs.All() {
		lines = append(lines, entry.Level.String()+" "+entry.Message)
	}
	return lines
}

func (l *logged) fields(line int) map[string]any { return l.logs.All()[line].ContextMap() }

func (l *logged) await(ctx context.Context, fn func(context.Context) error, opts ...executor.Option) error {
	_, err := executor.Submit(ctx, l.Executor, func(ctx context.Context) (int, error) { return 0, fn(ctx) }, opts...).Get(ctx)
	return err
}

func succeed(context.Context) error { return nil }
func fail(context.Context) error    { return errors.New("broken") }
func explode(context.Context) error { panic("boom") }

func giveUp(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

func finishLate(ctx context.Context) error {
	<-ctx.Done()
	return nil
}

func TestEachEndingIsLoggedAtMostOnce(t *testing.T) {
	for name, ending := range map[string]struct {
		fn     func(context.Context) error
		cancel bool
		want   []string
	}{
		"success":      {fn: succeed},
		"late":         {fn: finishLate},
		"cancellation": {fn: giveUp, cancel: true},
		"failure":      {fn: fail, want: []string{"error task failed"}},
		"panic":        {fn: explode, want: []string{"error panic"}},
		"timeout":      {fn: giveUp, want: []string{"warn task timed out"}},
	} {
		for _, posted := range []bool{true, false} {
			t.Run(fmt.Sprintf("%s/posted=%t", name, posted), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					l := newLogged(t)
					further, cancel := context.WithCancel(t.Context())
					defer cancel()
					if ending.cancel {
						time.AfterFunc(time.Second, cancel)
					}
					submit := l.await
					if posted {
						submit = l.Post
					}
					_ = submit(t.Context(), ending.fn, executor.WithCancellation(further))
					assert.Equal(t, ending.want, l.lines())
				})
			})
		}
	}
}

func TestLinesCarryTheTaskAndItsSpan(t *testing.T) {
	for name, fn := range map[string]func(context.Context) error{"failure": fail, "panic": explode} {
		t.Run(name, func(t *testing.T) {
			l := newLogged(t, execotel.Observer(sdktrace.NewTracerProvider()))
			var span trace.SpanContext
			handle := executor.Start(t.Context(), l.Executor, func(ctx context.Context) (int, error) {
				span = trace.SpanContextFromContext(ctx)
				return 0, fn(ctx)
			}, executor.WithName("save"), executor.WithKey("account"))

			require.Len(t, l.lines(), 1)
			assert.Subset(t, l.fields(0), map[string]any{
				"executor": "io", "task": "save", "task_id": handle.ID(), "worker": int64(1), "key": "account",
				"status": "failed", "trace_id": span.TraceID().String(), "span_id": span.SpanID().String(),
			})
			assert.Regexp(t, "broken|boom", l.fields(0)["error"])
			assert.Empty(t, l.logs.All()[0].Stack, "zap's own stack")
		})
	}
}

func TestPanicPassedUpHasOneStack(t *testing.T) {
	l := newLogged(t)
	require.NoError(t, l.Post(t.Context(), func(ctx context.Context) error {
		return l.await(ctx, func(ctx context.Context) error { return l.await(ctx, explode, executor.WithName("inner")) })
	}, executor.WithName("outer")))

	require.Equal(t, []string{"error panic", "error task failed"}, l.lines())
	assert.Equal(t, "inner", l.fields(0)["task"])
	assert.Contains(t, l.fields(0)["stack"], "execzap_test.explode")
	assert.Equal(t, "outer", l.fields(1)["task"])
	assert.NotContains(t, l.fields(1), "stack")
}

func TestPanicOutsideTheFunctionIsLogged(t *testing.T) {
	l := newLogged(t)
	require.NoError(t, l.Post(t.Context(), fail, executor.OnDone(func(err error) { panic(err) })))
	require.Equal(t, []string{"error task failed", "error panic"}, l.lines())
	assert.Contains(t, l.fields(1)["error"], "OnDone")
}

func TestDroppedAndRefusedTasks(t *testing.T) {
	l := newLogged(t)
	l.Pause()
	require.NoError(t, l.Post(t.Context(), succeed))
	l.Clear()
	require.NoError(t, l.Shutdown(t.Context()))
	require.Error(t, l.Post(t.Context(), succeed))
	require.Error(t, l.await(t.Context(), succeed))
	require.Equal(t, []string{"warn task dropped", "warn task rejected", "warn task rejected"}, l.lines())
	assert.NotContains(t, l.fields(0), "trace_id")
}

func TestLifeCycle(t *testing.T) {
	l := newLogged(t)
	execzap.Started(l.logger, l.Executor)
	l.Pause()
	require.NoError(t, l.Post(t.Context(), succeed))
	require.NoError(t, execzap.Shutdown(t.Context(), l.logger, l.Executor))

	require.Equal(t, []string{"info executor started", "info executor stopping", "info executor stopped"}, l.lines())
	assert.Subset(t, l.fields(0), map[string]any{"executor": "io", "workers": int64(1), "when_full": "block"})
	assert.Equal(t, int64(1), l.fields(1)["pending"])
	assert.Equal(t, uint64(1), l.fields(2)["completed"])
}

func TestShutdownThatCutsOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLogged(t)
		release := make(chan struct{})
		for range 3 {
			require.NoError(t, l.Post(t.Context(), func(context.Context) error { <-release; return nil }, executor.WithName("stuck")))
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.ErrorIs(t, execzap.Shutdown(ctx, l.logger, l.Executor), context.DeadlineExceeded)
		close(release)

		require.Equal(t, []string{"info executor stopping", "error executor error", "error executor cut off", "info executor stopped"}, l.lines())
		assert.Contains(t, l.fields(1)["error"], "2 posted tasks were dropped")
		assert.Contains(t, l.fields(2)["error"], "stuck")
		assert.Subset(t, l.fields(3), map[string]any{"active": int64(1), "cancelled": uint64(2)})
	})
}

func TestNilArguments(t *testing.T) {
	_, err := executor.New(executor.Config{Observers: []executor.Observer{execzap.Observer(nil)}})
	require.ErrorContains(t, err, "Observers[0] is nil")
	assert.Nil(t, execzap.OnError(nil))

	l := newLogged(t)
	execzap.Started(l.logger, nil)
	require.ErrorContains(t, execzap.Shutdown(t.Context(), l.logger, nil), "executor is nil")
	require.NoError(t, execzap.Shutdown(t.Context(), nil, l.Executor))
	assert.Empty(t, l.lines())
}
