package execdebug

import (
	"errors"
	"fmt"
	"time"
)

const defaultStallThreshold = 30 * time.Second

// Option is one setting of a [Monitor]. The zero Option does nothing, and a bad
// one is an error at [New].
type Option struct{ apply func(*settings) error }

type settings struct {
	stallThreshold time.Duration
	log            func(msg string, keysAndValues ...any)
	profileLabels  bool
}

func (s *settings) apply(opts []Option) error {
	errs := make([]error, len(opts))
	for i, opt := range opts {
		if opt.apply != nil {
			errs[i] = opt.apply(s)
		}
	}
	return errors.Join(errs...)
}

// WithStallThreshold sets how long a task may run before it gets a warning in
// the log and a mark on the page. Time that it spends waiting for other tasks
// counts. The default is 30 s, and 0 means never.
func WithStallThreshold(d time.Duration) Option {
	return Option{func(s *settings) error {
		if d < 0 {
			return fmt.Errorf("execdebug: WithStallThreshold: the threshold is %v; it must be positive, or 0 for none", d)
		}
		s.stallThreshold = d
		return nil
	}}
}

// WithStallLog sends the stall warnings to log instead of slog.Warn. The Warn
// method of a slog logger fits, and so does Warnw of a sugared zap logger. It is
// called concurrently.
func WithStallLog(log func(msg string, keysAndValues ...any)) Option {
	return Option{func(s *settings) error {
		if log == nil {
			return errors.New("execdebug: WithStallLog: log is nil")
		}
		s.log = log
		return nil
	}}
}

// ProfileLabels gives each task's goroutine the pprof labels "executor" and
// "task", beside those of the submitter's context. CPU and goroutine profiles
// can then be split by the names of tasks.
func ProfileLabels() Option {
	return Option{func(s *settings) error {
		s.profileLabels = true
		return nil
	}}
}
