package periodic

import (
	"errors"
	"fmt"
	"time"
)

// Schedule says when a job runs. It is a plain value that jobs may share. A bad
// one is an error at [Start].
type Schedule struct {
	kind   kind
	period time.Duration
	line   *cronLine
	text   string
	err    error
}

type kind uint8

const (
	unset kind = iota
	fixedRate
	alignedRate
	fixedDelay
	single
	calendar
)

// Every ticks at each multiple of period after [Start]. Neither slow runs nor
// late timers make it drift.
func Every(period time.Duration) Schedule {
	s := Schedule{kind: fixedRate, period: period, text: "every " + period.String()}
	if period <= 0 {
		s.err = fmt.Errorf("periodic: Every: the period is %v; it must be positive", period)
	}
	return s
}

// FixedDelay ticks delay after [Start], and then delay after each run has
// ended, retries included.
func FixedDelay(delay time.Duration) Schedule {
	s := Schedule{kind: fixedDelay, period: delay, text: delay.String() + " after each run"}
	if delay <= 0 {
		s.err = fmt.Errorf("periodic: FixedDelay: the delay is %v; it must be positive", delay)
	}
	return s
}

// After ticks once, delay after [Start]. The job ends with that run.
func After(delay time.Duration) Schedule {
	s := Schedule{kind: single, period: delay, text: "once after " + delay.String()}
	if delay < 0 {
		s.err = fmt.Errorf("periodic: After: the delay is %v; it must not be negative", delay)
	}
	return s
}

// Aligned returns a schedule whose ticks depend on the clock alone, so that
// processes agree on them whenever they started. Every(time.Hour).Aligned()
// ticks on each hour of UTC. A [Cron] schedule is aligned already. [FixedDelay]
// and [After] cannot be, and give a bad schedule.
func (s Schedule) Aligned() Schedule {
	switch {
	case s.err != nil:
	case s.kind == fixedRate:
		s.kind, s.text = alignedRate, s.text+" by the clock"
	case s.countsFromRun():
		s.err = fmt.Errorf("periodic: the schedule %q cannot be aligned to the clock; use Every or Cron", s.text)
	}
	return s
}

// Validate returns the error that [Start] would give for s.
func (s Schedule) Validate() error {
	if s.kind == unset {
		return errors.New("periodic: the schedule is empty; use Every, FixedDelay, Cron or After")
	}
	return s.err
}

// Next returns the first tick of a job that starts at t. For [Every] and [Cron]
// that is also the tick after a tick at t. It returns the zero time for a bad
// schedule.
func (s Schedule) Next(t time.Time) time.Time {
	switch {
	case s.Validate() != nil:
		return time.Time{}
	case s.kind == calendar:
		return s.line.next(t)
	case s.kind == alignedRate:
		t = t.Truncate(s.period)
	}
	return t.Add(s.period)
}

// String describes the schedule, as in "every 5s" or "cron 0 3 * * *".
func (s Schedule) String() string { return s.text }

// countsFromRun reports whether a tick has no successor until its run has ended.
func (s Schedule) countsFromRun() bool { return s.kind == fixedDelay || s.kind == single }

// ticks are consecutive ticks of a schedule.
type ticks struct {
	first time.Time
	count int64
}

// mostCounted bounds the work when a clock is set forward by years.
const mostCounted = 100_000

// elapsed returns the ticks from first to now, the last of them, and the tick
// that is still to come.
func (s Schedule) elapsed(first, now time.Time) (all ticks, last, next time.Time) {
	switch {
	case s.countsFromRun():
		return ticks{first, 1}, first, time.Time{}
	case s.kind != calendar:
		periods := now.Sub(first) / s.period
		last = first.Add(periods * s.period)
		return ticks{first, int64(periods) + 1}, last, last.Add(s.period)
	}
	all = ticks{first: first}
	for next = first; !next.IsZero() && !next.After(now); next = s.Next(next) {
		if all.count == mostCounted {
			return all, last, s.Next(now)
		}
		last = next
		all.count++
	}
	return all, last, next
}
