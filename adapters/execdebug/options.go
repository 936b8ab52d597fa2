package execdebug

import (
	"errors"
	"fmt"
	"log/slog"
	"time"
)

// DefaultStallThreshold is the stall threshold unless an option sets another.
const DefaultStallThreshold = 30 * time.Second

// Option is one setting of a [Monitor].
type Option func(*settings) error

type settings struct {
	stallThreshold time.Duration
	logger         *slog.Logger // nil: whatever the default is when a line is due
	profileLabels  bool
}

func (s *settings) apply(opts []Option) error {
	errs := make([]error, len(opts))
	for i, opt := range opts {
		if opt == nil {
			errs[i] = fmt.Errorf("execdebug: option %d is nil", i)
		} else {
			errs[i] = opt(s)
		}
	}
	return errors.Join(errs...)
}

// WithStallThreshold sets how long a task may run before it gets a warning in
// the log and a mark on the page. Time that it spends waiting for other tasks
// counts. 0 means never.
func WithStallThreshold(d time.Duration) Option {
	return func(s *settings) error {
		if d < 0 {
			return fmt.Errorf("execdebug: WithStallThreshold: the threshold is %v; it must be positive, or 0 for none", d)
		}
		s.stallThreshold = d
		return nil
	}
}

// WithLogger sends stall warnings to logger instead of log/slog's default.
func WithLogger(logger *slog.Logger) Option {
	return func(s *settings) error {
		if logger == nil {
			return errors.New("execdebug: WithLogger: logger is nil")
		}
		s.logger = logger
		return nil
	}
}

// ProfileLabels gives each task's goroutine the pprof labels "executor" and
// "task", beside those of the submitter's context. CPU and goroutine profiles
// can then be split by the names of tasks.
func ProfileLabels() Option {
	return func(s *settings) error {
		s.profileLabels = true
		return nil
	}
}
