package executor

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/heddle/heddle/result"
)

// logError is the default Config.OnError.
func logError(ctx context.Context, err error) {
	attrs := []slog.Attr{slog.String("error", err.Error())}
	if panicked, ok := errors.AsType[*result.PanicError](err); ok {
		attrs = append(attrs, slog.String("stack", string(panicked.Stack)))
	}
	slog.LogAttrs(ctx, slog.LevelError, "heddle: unhandled error", attrs...)
}

// report calls OnError. If that panics, both errors go to the default logger.
func (e *Executor) report(ctx context.Context, err error) {
	defer func() {
		if value := recover(); value != nil {
			logError(ctx, err)
			logError(ctx, e.faultError("Config.OnError", newPanicError(value)))
		}
	}()
	e.config.OnError(ctx, err)
}

// guard calls fn, which is a user's callback, and reports a panic in it.
func (e *Executor) guard(ctx context.Context, who func() string, fn func()) {
	returned := false
	defer func() {
		if !returned {
			e.report(ctx, e.faultError(who(), newPanicError(recover())))
		}
	}()
	fn()
	returned = true
}

func (e *Executor) faultError(who string, err error) error {
	return fmt.Errorf("heddle: executor %s: %s: %w", e.config.Name, who, err)
}

// faults are the errors of plugins. Those are called under locks, where OnError
// must not be, so their errors wait here until a task ends or a worker parks.
type faults struct {
	mu      sync.Mutex
	errs    []error
	omitted int
}

const maxWaitingFaults = 64

func (e *Executor) fault(who string, err error) {
	f := &e.faults
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.errs) == maxWaitingFaults {
		f.omitted++
		return
	}
	f.errs = append(f.errs, e.faultError(who, err))
	e.faulty.Store(true)
}

func (e *Executor) reportFaults() {
	if !e.faulty.Load() {
		return
	}
	f := &e.faults
	f.mu.Lock()
	errs, omitted := f.errs, f.omitted
	f.errs, f.omitted = nil, 0
	e.faulty.Store(false)
	f.mu.Unlock()
	if omitted > 0 {
		last := &errs[len(errs)-1]
		*last = fmt.Errorf("%w (and %d more faults of plugins)", *last, omitted)
	}
	for _, err := range errs {
		e.report(context.Background(), err)
	}
}
