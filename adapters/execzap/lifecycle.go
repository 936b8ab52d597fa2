package execzap

import (
	"context"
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

// Shutdown calls ex.Shutdown and returns its error. It logs what there is to
// drain, and then the final counts or what was cut off. With a nil logger it
// only shuts down.
func Shutdown(ctx context.Context, logger *zap.Logger, ex *executor.Executor) error {
	if logger == nil || ex == nil {
		return ex.Shutdown(ctx)
	}
	logger = withoutOrigin(logger).With(zap.String("executor", ex.Name()))
	stats, began := ex.Stats(), time.Now()
	logger.Info("executor stopping", zap.Int("pending", stats.Pending), zap.Int("active", stats.Active))

	err := ex.Shutdown(ctx)
	level, message := zap.InfoLevel, "executor stopped"
	if err != nil {
		level, message = zap.ErrorLevel, "executor cut off"
	}
	stats = ex.Stats()
	logger.Log(level, message,
		zap.Duration("took", time.Since(began)),
		zap.Uint64("completed", stats.Completed),
		zap.Uint64("failed", stats.Failed),
		zap.Uint64("cancelled", stats.Cancelled),
		zap.Uint64("timed_out", stats.TimedOut),
		zap.Uint64("rejected", stats.Rejected),
		zap.Error(err),
	)
	return err
}
