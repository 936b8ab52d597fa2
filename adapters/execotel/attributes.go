package execotel

import (
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/heddle/heddle/executor"
)

// OpenTelemetry has no semantic convention for executors.
const (
	executorKey  = attribute.Key("heddle.executor")
	statusKey    = attribute.Key("heddle.status")
	causeKey     = attribute.Key("heddle.cause")
	workerKey    = attribute.Key("heddle.worker.id")
	taskIDKey    = attribute.Key("heddle.task.id")
	priorityKey  = attribute.Key("heddle.task.priority")
	queueWaitKey = attribute.Key("heddle.task.queue_wait")
	keyKey       = attribute.Key("heddle.task.key")
	attemptKey   = attribute.Key("heddle.task.attempt")
)

// attributeBuffer has room for every attribute of a task.
type attributeBuffer [8]attribute.KeyValue

// sdkSpan matches the SDK's spans, which copy what SetAttributes gives them.
// The API does not promise that of other spans.
type sdkSpan interface{ DroppedAttributes() int }

func (o *observer) endTask(span trace.Span, info *executor.Info) {
	buffer, ok := o.buffers.Get().(*attributeBuffer)
	if !ok {
		buffer = new(attributeBuffer)
	}
	span.SetAttributes(buffer.describe(info)...)
	if _, copies := span.(sdkSpan); copies {
		o.buffers.Put(buffer)
	}
	end(span, info)
}

func (b *attributeBuffer) describe(info *executor.Info) []attribute.KeyValue {
	b[0] = executorKey.String(validText(info.Executor))
	b[1] = taskIDKey.Int64(int64(info.TaskID)) //nolint:gosec // IDs have at most 63 bits.
	b[2] = workerKey.Int(info.WorkerID)
	b[3] = priorityKey.String(info.Priority.String())
	b[4] = queueWaitKey.Float64(queueWait(info).Seconds())
	b[5] = statusKey.String(info.Status.String())
	attrs := b[:6]
	if info.Key != "" {
		attrs = append(attrs, keyKey.String(validText(info.Key)))
	}
	if info.Retry != nil {
		attrs = append(attrs, attemptKey.Int(info.Attempt))
	}
	return attrs
}
