package main

import (
	"context"
	"sync/atomic"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/heddle/heddle/adapters/execotel"
	"github.com/heddle/heddle/executor"
)

// A spanCounter is a span processor that exports nothing.
type spanCounter struct{ ended atomic.Int64 }

func (*spanCounter) OnStart(context.Context, sdktrace.ReadWriteSpan) {}
func (c *spanCounter) OnEnd(sdktrace.ReadOnlySpan)                   { c.ended.Add(1) }
func (*spanCounter) Shutdown(context.Context) error                  { return nil }
func (*spanCounter) ForceFlush(context.Context) error                { return nil }

// newTracing returns a provider that samples a fraction of the traces. When
// the trial is over, it checks that about that fraction of the tasks had spans.
func newTracing(t *trial, fraction float64) trace.TracerProvider {
	var spans spanCounter
	t.cleanup(func() {
		got, want := int(spans.ended.Load()), int(fraction*float64(t.ops))
		byChance := 0 < fraction && fraction < 1 && want/2-20 <= got && got <= 2*want+20
		if !byChance {
			t.expect("the number of spans", got, want)
		}
	})
	sampler := sdktrace.ParentBased(sdktrace.TraceIDRatioBased(fraction))
	return sdktrace.NewTracerProvider(sdktrace.WithSampler(sampler), sdktrace.WithSpanProcessor(&spans))
}

// spansByHand wraps each task in a span.
func spansByHand(fraction float64) wrapper {
	return func(t *trial, body func(int)) func(int) {
		tracer := newTracing(t, fraction).Tracer("bench")
		return func(i int) {
			_, span := tracer.Start(t.ctx, "task")
			body(i)
			span.End()
		}
	}
}

func tracedRow(name string, fraction float64) row {
	const sdk, untraced = "SDK Start and End", "untraced Post"
	budget := func(o outcome) (string, float64, bool) {
		span, haveSpan := o.named(sdk)
		post, havePost := o.named(untraced)
		return "1.25 x SDK + untraced", 1.25*span.ns + post.ns, haveSpan && havePost
	}
	traced := func(t *trial, workers int, body func(int)) func(int) {
		observers := []executor.Observer{execotel.Observer(newTracing(t, fraction))}
		return heddlePool(executor.Config{Observers: observers})(t, workers, body)
	}
	entries := append(beside(traced, spansByHand(fraction)),
		entry[pool]{sdk, "", part, spansByHand(fraction).around(serialEntry().value)},
		entry[pool]{untraced, "", part, heddlePool(executor.Config{})},
	)
	return row{name, "task", 30_000, target{against: budget, ratio: 1}, enter(stream(1, cores(), nil), entries...)}
}

func tracedRows() []row {
	return []row{tracedRow("traced, sampled", 1), tracedRow("traced, unsampled", 0)}
}
