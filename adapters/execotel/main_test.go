package execotel_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"
	"go.uber.org/goleak"

	"github.com/heddle/heddle/adapters/execotel"
	"github.com/heddle/heddle/executor"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type span = sdktrace.ReadOnlySpan

// traced is an executor whose spans are recorded, and a request to submit from.
type traced struct {
	*executor.Executor
	t        *testing.T
	recorder *tracetest.SpanRecorder
	provider *sdktrace.TracerProvider
	request  context.Context
}

func newTraced(t *testing.T, config executor.Config, opts ...sdktrace.TracerProviderOption) *traced {
	x := &traced{t: t, recorder: tracetest.NewSpanRecorder()}
	x.provider = sdktrace.NewTracerProvider(append(opts, sdktrace.WithSpanProcessor(x.recorder))...)
	config.Observers = append([]executor.Observer{execotel.Observer(x.provider)}, config.Observers...)
	x.Executor = newExecutor(t, config)
	x.request = x.mark(context.Background(), "request")
	return x
}

func newExecutor(tb testing.TB, config executor.Config) *executor.Executor {
	config.OnError = func(context.Context, error) {}
	ex, err := executor.New(config)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, ex.Shutdown(context.Background())) })
	return ex
}

// mark makes a span as an application would, and returns its context.
func (x *traced) mark(ctx context.Context, name string) context.Context {
	ctx, s := x.provider.Tracer("test").Start(ctx, name)
	s.End()
	return ctx
}

func (x *traced) post(name string, fn func(context.Context) error, opts ...executor.Option) {
	require.NoError(x.t, x.Post(x.request, fn, append(opts, executor.WithName(name))...))
}

// spans waits for the tasks, and returns the spans, all of which must have ended.
func (x *traced) spans() []span {
	require.NoError(x.t, x.WaitIdle(context.Background()))
	ended := x.recorder.Ended()
	require.Len(x.t, ended, len(x.recorder.Started()))
	return ended
}

func (x *traced) named(name string) (found []span) {
	for _, s := range x.spans() {
		if s.Name() == name {
			found = append(found, s)
		}
	}
	return found
}

func (x *traced) only(name string) span {
	found := x.named(name)
	require.Len(x.t, found, 1, "spans named %q", name)
	return found[0]
}

// paths returns each span as the names from its root down, such as "a/b".
func (x *traced) paths() (paths []string) {
	byID := make(map[trace.SpanID]span)
	for _, s := range x.spans() {
		byID[s.SpanContext().SpanID()] = s
	}
	for _, s := range byID {
		path := s.Name()
		for s.Parent().IsValid() {
			s = byID[s.Parent().SpanID()]
			require.NotNil(x.t, s, "the parent of %s", path)
			path = s.Name() + "/" + path
		}
		paths = append(paths, path)
	}
	return paths
}

func values(attrs []attribute.KeyValue) map[string]string {
	found := make(map[string]string)
	for _, attr := range attrs {
		found[string(attr.Key)] = attr.Value.String()
	}
	return found
}

func succeed(context.Context) error { return nil }

func awaitEnd(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}
