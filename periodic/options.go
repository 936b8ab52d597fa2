package periodic

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/heddle/heddle/executor"
)

// Option is one setting of a job. The zero Option does nothing, and a bad one is
// an error at [Start].
type Option struct{ apply func(*settings) error }

type settings struct {
	atOnce  bool
	jitter  time.Duration
	overlap Overlap
	missed  Missed
	task    []executor.Option
}

// Overlap is what becomes of a tick while an earlier run has not ended. A run
// lasts from its tick to the end of its last attempt.
type Overlap int

// The choices for [WithOverlap].
const (
	// SkipOverlap drops the tick. It is the default.
	SkipOverlap Overlap = iota
	// QueueOverlap runs it as soon as the earlier run has ended. One tick can
	// wait like that, or with [RunAllMissed] any number.
	QueueOverlap
	// AllowOverlap runs it alongside the earlier run.
	AllowOverlap
)

// Missed is what becomes of the ticks of a stall, such as a frozen process,
// that is long enough for two or more to come due.
type Missed int

// The choices for [WithMissed].
const (
	// RunMissedOnce makes one run, for the latest tick. It is the default.
	RunMissedOnce Missed = iota
	// SkipMissed drops them all, and waits for the next tick.
	SkipMissed
	// RunAllMissed makes a run for each, in order.
	RunAllMissed
)

// Immediate adds a run at [Start], before the schedule's first tick.
func Immediate() Option {
	return Option{func(s *settings) error {
		s.atOnce = true
		return nil
	}}
}

// WithJitter delays each tick by a random time below most, and never past the
// next tick. The delays do not add up.
func WithJitter(most time.Duration) Option {
	return Option{func(s *settings) error {
		if most < 0 {
			return fmt.Errorf("periodic: WithJitter: the jitter is %v; it must not be negative", most)
		}
		s.jitter = most
		return nil
	}}
}

// WithOverlap sets what a tick does while an earlier run has not ended.
func WithOverlap(overlap Overlap) Option {
	return Option{func(s *settings) error {
		if overlap < SkipOverlap || overlap > AllowOverlap {
			return fmt.Errorf("periodic: WithOverlap: unknown value %d; use SkipOverlap, QueueOverlap or AllowOverlap", overlap)
		}
		s.overlap = overlap
		return nil
	}}
}

// WithMissed sets what becomes of the ticks of a stall.
func WithMissed(missed Missed) Option {
	return Option{func(s *settings) error {
		if missed < RunMissedOnce || missed > RunAllMissed {
			return fmt.Errorf("periodic: WithMissed: unknown value %d; use RunMissedOnce, SkipMissed or RunAllMissed", missed)
		}
		s.missed = missed
		return nil
	}}
}

// WithTaskOptions gives each run these options. executor.WithName also names
// the job, and executor.WithCancellation and executor.WithDeadline also end it.
func WithTaskOptions(opts ...executor.Option) Option {
	opts = slices.Clone(opts)
	return Option{func(s *settings) error {
		s.task = append(s.task, opts...)
		return nil
	}}
}

func resolve(schedule Schedule, opts []Option) (settings, executor.Options, error) {
	var s settings
	errs := []error{schedule.Validate()}
	for _, opt := range opts {
		if opt.apply != nil {
			errs = append(errs, opt.apply(&s))
		}
	}
	if s.atOnce && schedule.kind == single {
		errs = append(errs, errors.New("periodic: Immediate cannot be combined with After, which runs only once"))
	}
	task, err := executor.ResolveOptions(s.task...)
	if task.Dedicated && (task.Key != "" || task.Retry != nil) {
		errs = append(errs, errors.New("periodic: Dedicated cannot be combined with WithKey or WithRetry"))
	}
	return s, task, errors.Join(append(errs, err)...)
}
