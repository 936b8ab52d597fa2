package combinations_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/heddle/heddle/adapters/execotel"
	"github.com/heddle/heddle/adapters/execzap"
	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

const subjectName = "subject"

// evidence is what a cell leaves behind.
type evidence struct {
	subject
	err    error
	runs   int
	others []*result.Future[int]
	logs   *observer.ObservedLogs
	spans  *tracetest.SpanRecorder
}

func (c cell) play(t *testing.T) *evidence {
	e := &evidence{spans: tracetest.NewSpanRecorder()}
	core, logs := observer.New(zap.DebugLevel)
	e.logs = logs
	logger := zap.New(core)
	var err error
	e.ex, err = executor.New(executor.Config{
		Workers: 1, QueueCapacity: 1, CancelOnShutdown: c.event == cancelAll,
		Observers: []executor.Observer{execotel.Observer(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(e.spans))), execzap.Observer(logger)},
		OnError:   execzap.OnError(logger),
	})
	require.NoError(t, err)
	for _, busy := range []time.Duration{admitAt, startAt - admitAt} {
		e.others = append(e.others, executor.Submit(t.Context(), e.ex, func(context.Context) (int, error) { time.Sleep(busy); return 0, nil }))
		synctest.Wait()
	}

	ctx, cancelContext := context.WithCancel(t.Context())
	defer cancelContext()
	e.ctx, e.cancels, e.done = ctx, make(chan func(), 1), make(chan error, 2)
	e.opts = []executor.Option{executor.WithName(subjectName), executor.OnDone(func(err error) { e.done <- err }), c.option()}
	e.fn = func(ctx context.Context) error {
		e.runs++
		time.Sleep(runTime)
		return c.function.end(ctx)
	}

	var user sync.WaitGroup
	user.Go(func() {
		time.Sleep(submitAt)
		e.err = c.way.run(&e.subject)
	})
	time.Sleep(c.moment.at)
	c.strike(t, &e.subject, cancelContext)
	user.Wait()
	require.NoError(t, e.ex.WaitIdle(t.Context()))
	return e
}

// option sets up the events that need no call.
func (c cell) option() executor.Option {
	switch {
	case c.event == refusal:
		return executor.WithWhenFull(executor.Reject)
	case c.event == deadline:
		return executor.WithDeadline(time.Now().Add(c.moment.at))
	case c.event != timeout:
		return executor.Option{}
	case c.moment.at > startAt:
		return executor.WithTimeout(c.moment.at - startAt)
	}
	// It would pass at the moment, if it counted from the submission.
	return executor.WithTimeout(max(0, c.moment.at-submitAt))
}

func (c cell) strike(t *testing.T, s *subject, cancelContext func()) {
	switch c.event {
	case cancel:
		select {
		case own := <-s.cancels:
			own()
		default:
			cancelContext()
		}
	case clearQueue:
		s.ex.Clear()
	case drain, cancelAll:
		require.NoError(t, s.ex.Shutdown(t.Context()))
	case cutShort:
		ctx, stop := context.WithTimeout(t.Context(), time.Millisecond)
		defer stop()
		assert.Equal(t, c.moment != finished, s.ex.Shutdown(ctx) != nil, "whether Shutdown cut something off")
	}
}
