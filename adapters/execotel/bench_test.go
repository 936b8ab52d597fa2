package execotel_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"github.com/heddle/heddle/adapters/execotel"
	"github.com/heddle/heddle/executor"
)

// discard is a span processor, without which the SDK skips part of End.
type discard struct{ sdktrace.SpanProcessor }

func (discard) OnStart(context.Context, sdktrace.ReadWriteSpan) {}
func (discard) OnEnd(sdktrace.ReadOnlySpan)                     {}

func newProvider(sampler sdktrace.Sampler) *sdktrace.TracerProvider {
	return sdktrace.NewTracerProvider(sdktrace.WithSampler(sdktrace.ParentBased(sampler)), sdktrace.WithSpanProcessor(discard{}))
}

// idleObserver shows what the executor charges for any observer.
type idleObserver struct{}

func (idleObserver) TaskStarted(ctx context.Context, _ executor.Info) context.Context { return ctx }
func (idleObserver) TaskEnded(context.Context, executor.Info)                         {}

func BenchmarkTask(b *testing.B) {
	post := func(ctx context.Context, observers ...executor.Observer) func(*testing.B) {
		return func(b *testing.B) {
			ex := newExecutor(b, executor.Config{Workers: 2, Observers: observers})
			for range b.N {
				if err := ex.Post(ctx, succeed); err != nil {
					b.Fatal(err)
				}
			}
			require.NoError(b, ex.WaitIdle(ctx))
		}
	}
	b.Run("untraced", post(b.Context()))
	b.Run("idle-observer", post(b.Context(), idleObserver{}))
	for name, sampler := range map[string]sdktrace.Sampler{"sampled": sdktrace.AlwaysSample(), "unsampled": sdktrace.NeverSample()} {
		provider := newProvider(sampler)
		tracer := provider.Tracer("bench")
		request, _ := tracer.Start(b.Context(), "request")
		b.Run(name+"/sdk", func(b *testing.B) {
			for b.Loop() {
				_, span := tracer.Start(request, "task")
				span.End()
			}
		})
		b.Run(name+"/sdk-with-attributes", func(b *testing.B) {
			for b.Loop() {
				_, span := tracer.Start(request, "task")
				if span.IsRecording() {
					span.SetAttributes(attribute.String("a", "a"), attribute.String("b", "b"), attribute.String("c", "c"),
						attribute.Int("d", 1), attribute.Int("e", 1), attribute.Float64("f", 1))
				}
				span.End()
			}
		})
		b.Run(name+"/traced", post(request, execotel.Observer(provider)))
	}
}

// endedTask returns the Info of a plain task that has completed.
func endedTask(tb testing.TB) executor.Info {
	ex := newExecutor(tb, executor.Config{Observers: []executor.Observer{idleObserver{}}})
	var kept context.Context
	require.NoError(tb, ex.Post(tb.Context(), func(ctx context.Context) error { kept = ctx; return nil })) //nolint:fatcontext // It describes the task.
	require.NoError(tb, ex.WaitIdle(tb.Context()))
	info, _ := executor.Current(kept)
	return info
}

// BenchmarkObserver leaves the executor out. Compare it with the "sdk" rows of
// BenchmarkTask.
func BenchmarkObserver(b *testing.B) {
	info := endedTask(b)
	run := func(sampler sdktrace.Sampler, opts ...execotel.Option) func(*testing.B) {
		return func(b *testing.B) {
			provider := newProvider(sampler)
			request, _ := provider.Tracer("bench").Start(b.Context(), "request")
			observer := execotel.Observer(provider, opts...)
			for b.Loop() {
				observer.TaskEnded(observer.TaskStarted(request, info), info)
			}
		}
	}
	b.Run("sampled", run(sdktrace.AlwaysSample()))
	b.Run("unsampled", run(sdktrace.NeverSample()))
	meters := sdkmetric.NewMeterProvider(sdkmetric.WithReader(sdkmetric.NewManualReader()))
	b.Run("unsampled-with-metrics", run(sdktrace.NeverSample(), execotel.WithMeterProvider(meters)))
}

func TestUnsampledTaskAllocatesNoMoreThanTheSDK(t *testing.T) {
	ctx, info, provider := t.Context(), endedTask(t), newProvider(sdktrace.NeverSample())
	tracer, observer := provider.Tracer("test"), execotel.Observer(provider)
	bare := testing.AllocsPerRun(100, func() {
		_, span := tracer.Start(ctx, "task")
		span.End()
	})
	require.Equal(t, int(bare), int(testing.AllocsPerRun(100, func() { observer.TaskEnded(observer.TaskStarted(ctx, info), info) })))
}
