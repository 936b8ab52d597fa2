package execdebug

import (
	"errors"
	"fmt"
	"time"
)

// DefaultStallThreshold is the stall threshold unless an option sets another.
const DefaultStallThreshold = 30 * time.Second

// Option is one setting of a [Monitor].
type Option func(*settings) error

type settings struct {
	stallThreshold time.Duration
	log            func(msg string, keysAndValues ...any)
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

// WithStallLog sends the stall warnings to log instead of slog.Warn. The Warn
// method of a slog logger fits, and so does Warnw of a sugared zap logger. It is
// called concurrently.
func WithStallLog(log func(msg string, keysAndValues ...any)) Option {
	return func(s *settings) error {
		if log == nil {
			return errors.New("execdebug: WithStallLog: log is nil")
		}
		s.log = log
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
