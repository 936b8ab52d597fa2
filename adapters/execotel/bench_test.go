package execotel_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"github.com/heddle/heddle/adapters/execotel"
	"github.com/heddle/heddle/executor"
)

// discard is a span processor, without which the SDK skips part of End.
type discard struct{ sdktrace.SpanProcessor }

func (discard) OnStart(context.Context, sdktrace.ReadWriteSpan) {}
func (discard) OnEnd(sdktrace.ReadOnlySpan)                     {}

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
		provider := sdktrace.NewTracerProvider(sdktrace.WithSampler(sdktrace.ParentBased(sampler)), sdktrace.WithSpanProcessor(discard{}))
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
