package execotel_test

import (
	"context"
	"fmt"
	"log"

	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/heddle/heddle/adapters/execotel"
	"github.com/heddle/heddle/executor"
)

func ExampleObserver() {
	recorder := tracetest.NewSpanRecorder()
	tracers := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder))
	meters := sdkmetric.NewMeterProvider()

	ex, err := executor.New(executor.Config{
		Observers: []executor.Observer{execotel.Observer(tracers, execotel.WithMeterProvider(meters))},
	})
	if err != nil {
		log.Fatal(err)
	}
	gauges, err := execotel.RegisterGauges(meters, ex)
	if err != nil {
		log.Fatal(err)
	}

	ctx, request := tracers.Tracer("shop").Start(context.Background(), "request")
	err = ex.Post(ctx, func(context.Context) error { return nil }, executor.WithName("send receipt"))
	fmt.Println(err, ex.Shutdown(ctx), gauges.Unregister())

	task := recorder.Ended()[0]
	fmt.Println(task.Name(), task.Parent().Equal(request.SpanContext()))
	// Output:
	// <nil> <nil> <nil>
	// send receipt true
}

// followLink samples a span that has a link as if that were its parent.
type followLink struct{ sdktrace.Sampler }

func (s followLink) ShouldSample(p sdktrace.SamplingParameters) sdktrace.SamplingResult {
	if len(p.Links) > 0 && !trace.SpanContextFromContext(p.ParentContext).IsValid() {
		p.ParentContext = trace.ContextWithSpanContext(p.ParentContext, p.Links[0].SpanContext)
	}
	return s.Sampler.ShouldSample(p)
}

// The SDK samples a new trace without regard to its link. A sampler of a few
// lines keeps or drops a task with executor.NewTrace together with its submitter.
func ExampleObserver_linkedTraces() {
	sampledRequest := trace.ContextWithSpanContext(context.Background(), trace.NewSpanContext(trace.SpanContextConfig{
		TraceID: trace.TraceID{1}, SpanID: trace.SpanID{1}, TraceFlags: trace.FlagsSampled,
	}))
	plain := sdktrace.ParentBased(sdktrace.NeverSample())
	for _, sampler := range []sdktrace.Sampler{plain, followLink{plain}} {
		tracers := sdktrace.NewTracerProvider(sdktrace.WithSampler(sampler))
		ex, err := executor.NewInline(executor.Config{Observers: []executor.Observer{execotel.Observer(tracers)}})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(executor.Submit(sampledRequest, ex, func(ctx context.Context) (bool, error) {
			return trace.SpanContextFromContext(ctx).IsSampled(), nil
		}, executor.NewTrace()).Get(sampledRequest))
	}
	// Output:
	// false <nil>
	// true <nil>
}
