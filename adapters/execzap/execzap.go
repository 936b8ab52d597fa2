// Package execzap writes an executor's failures, panics, refusals and life
// cycle as structured zap lines. A task that succeeds writes nothing.
//
// Set both [Observer] and [OnError] in executor.Config. They share the work, so
// that nothing is logged twice.
package execzap

import (
	"context"
	"errors"

	"go.uber.org/zap"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

// Observer returns an observer that logs the bad endings that do not go to
// Config.OnError: refusals, and the failures and timeouts of tasks that have a
// future or a scope. For a nil logger it returns nil, which executor.New refuses.
func Observer(logger *zap.Logger) executor.Observer {
	if logger == nil {
		return nil
	}
	return observer{withoutOrigin(logger)}
}

type observer struct{ logger *zap.Logger }

func (observer) TaskStarted(ctx context.Context, _ executor.Info) context.Context { return ctx }

func (o observer) TaskEnded(ctx context.Context, info executor.Info) {
	_, panicked := info.Err.(*result.PanicError) //nolint:errorlint // A wrapped one is another task's panic, and this one's failure.
	switch {
	case info.Status == result.Rejected:
	case info.Err == nil, info.Status == result.Cancelled, info.Posted, panicked:
		return
	case info.Status == result.TimedOut && errors.Is(info.Err, result.ErrLate):
		return
	}
	if line := o.logger.Check(headline(info.Status)); line != nil {
		line.Write(append(taskFields(ctx, &info), zap.Error(info.Err))...)
	}
}

// OnError returns a Config.OnError that logs panics with their stacks, posted
// tasks that fail or are dropped, and the faults of plugins and observers. For a
// nil logger it returns nil, which leaves the executor's default in place.
//
// A panic's stack is logged once, however many tasks pass its error on. So give
// executors that call each other the same OnError.
func OnError(logger *zap.Logger) func(context.Context, error) {
	if logger == nil {
		return nil
	}
	r := &reporter{logger: withoutOrigin(logger)}
	return r.report
}

type reporter struct {
	logger *zap.Logger
	panics panicSet
}

func (r *reporter) report(ctx context.Context, err error) {
	level, message := zap.ErrorLevel, "executor error"
	fields := traceFields(ctx)
	info, inTask := executor.Current(ctx)
	if inTask {
		fields = taskFields(ctx, &info)
		if info.Err != nil && errors.Is(err, info.Err) {
			level, message = headline(info.Status)
		}
	}
	fields = append(fields, zap.Error(err))
	if panicked, ok := errors.AsType[*result.PanicError](err); ok && r.panics.add(panicked) {
		level, message = zap.ErrorLevel, "panic"
		fields = append(fields, zap.ByteString("stack", panicked.Stack))
	}
	r.logger.Log(level, message, fields...)
}
