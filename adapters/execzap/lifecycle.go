package execzap

import (
	"context"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/heddle/heddle/executor"
)

// Started logs that ex is ready, with its main settings. It does nothing if
// either argument is nil.
func Started(logger *zap.Logger, ex *executor.Executor) {
	if logger == nil || ex == nil {
		return
	}
	config := ex.Config()
	withoutOrigin(logger).Info("executor started",
		zap.String("executor", config.Name),
		zap.Int("workers", config.Workers),
		zap.Int("queue_capacity", config.QueueCapacity),
		zap.Stringer("when_full", config.WhenFull),
	)
}

// Shutdown calls executor.ShutdownAll and returns its error. It logs what each
// executor has to drain, what was cut off, and the counts at the end. With a nil
// logger it only shuts down.
func Shutdown(ctx context.Context, logger *zap.Logger, executors ...*executor.Executor) error {
	if logger == nil || slices.Contains(executors, nil) {
		return executor.ShutdownAll(ctx, executors...)
	}
	logger = withoutOrigin(logger)
	for _, ex := range executors {
		stats := ex.Stats()
		logger.Info("executor stopping", zap.String("executor", ex.Name()), zap.Int("pending", stats.Pending), zap.Int("active", stats.Active))
	}
	began := time.Now()
	err := executor.ShutdownAll(ctx, executors...)
	if err != nil {
		logger.Error("executor cut off", zap.Error(err))
	}
	for _, ex := range executors {
		stats := ex.Stats()
		logger.Info("executor stopped",
			zap.String("executor", ex.Name()),
			zap.Duration("took", time.Since(began)),
			zap.Int("active", stats.Active),
			zap.Uint64("completed", stats.Completed),
			zap.Uint64("failed", stats.Failed),
			zap.Uint64("cancelled", stats.Cancelled),
			zap.Uint64("timed_out", stats.TimedOut),
			zap.Uint64("rejected", stats.Rejected),
		)
	}
	return err
}
