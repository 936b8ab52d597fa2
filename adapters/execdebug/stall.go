package execdebug

import (
	"cmp"
	"context"
	"log/slog"
	"time"
)

// isStalled needs the lock of r's shard.
func (r *run) isStalled(now time.Time, threshold time.Duration) bool {
	return threshold > 0 && !r.retrying && now.Sub(r.since) >= threshold
}

// dueWarning returns r once for each attempt that stalls, and otherwise nil. It
// needs the lock of r's shard.
func (r *run) dueWarning(now time.Time, threshold time.Duration) *taskView {
	if r.warned || !r.isStalled(now, threshold) {
		return nil
	}
	r.warned = true
	view := r.view(now, threshold)
	return &view
}

// warn logs task, unless that is nil.
func (r *record) warn(task *taskView) {
	if task == nil {
		return
	}
	attrs := []slog.Attr{
		slog.String("executor", r.name),
		slog.String("task", task.Name),
		slog.Uint64("task_id", task.ID),
		slog.Int("worker", task.Worker),
		slog.Int("attempt", task.Attempt),
		slog.Duration("age", task.age),
		slog.Duration("threshold", r.settings.stallThreshold),
	}
	if task.Key != "" {
		attrs = append(attrs, slog.String("key", task.Key))
	}
	logger := cmp.Or(r.settings.logger, slog.Default())
	logger.LogAttrs(context.Background(), slog.LevelWarn, "heddle: task has run past the stall threshold", attrs...)
}
