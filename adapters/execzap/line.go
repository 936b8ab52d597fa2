package execzap

import (
	"context"

	"go.opentelemetry.io/otel/trace"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

// withoutOrigin turns off zap's own caller and stack. Both would point into
// this package, and the second could be taken for a panic's.
func withoutOrigin(logger *zap.Logger) *zap.Logger {
	never := zap.LevelEnablerFunc(func(zapcore.Level) bool { return false })
	return logger.WithOptions(zap.WithCaller(false), zap.AddStacktrace(never))
}

// headline gives each ending a message of its own. zap samples by message, so a
// flood of refusals hides no failure.
func headline(status result.Status) (zapcore.Level, string) {
	switch status {
	case result.Rejected:
		return zap.WarnLevel, "task rejected"
	case result.TimedOut:
		return zap.WarnLevel, "task timed out"
	case result.Cancelled:
		return zap.WarnLevel, "task dropped"
	default:
		return zap.ErrorLevel, "task failed"
	}
}

func taskFields(ctx context.Context, info *executor.Info) []zap.Field {
	fields := []zap.Field{
		zap.String("executor", info.Executor),
		zap.String("task", info.Label()),
		zap.Uint64("task_id", info.TaskID),
		zap.Int("worker", info.WorkerID),
		zap.Stringer("status", info.Status),
	}
	if info.Key != "" {
		fields = append(fields, zap.String("key", info.Key))
	}
	if info.Retry != nil {
		fields = append(fields, zap.Int("attempt", info.Attempt))
	}
	return append(fields, traceFields(ctx)...)
}

func traceFields(ctx context.Context) []zap.Field {
	span := trace.SpanContextFromContext(ctx)
	if !span.IsValid() {
		return nil
	}
	return []zap.Field{zap.Stringer("trace_id", span.TraceID()), zap.Stringer("span_id", span.SpanID())}
}
