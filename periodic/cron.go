package periodic

import (
	"errors"
	"fmt"
	"time"

	cron "github.com/netresearch/go-cron"
)

// Cron ticks by a crontab line: minute, hour, day of month, month and day of
// week, with an optional field for seconds in front. It also takes @hourly,
// @daily, @weekly, @monthly and @yearly. As in crontab, a line that restricts
// both kinds of day ticks on either.
//
// The time zone is the local one, unless the line names another:
//
//	Cron("CRON_TZ=Europe/Berlin 30 2 * * MON-FRI")
//
// When clocks go forward, the times that are left out make one tick at the
// change. When they go back, a time that comes twice ticks only the first time.
// A line that ticks in every hour of the day keeps its pace through both.
func Cron(line string) Schedule {
	s := Schedule{kind: calendar, text: "cron " + line}
	var err error
	if s.line, err = parseCron(line); err != nil {
		s.err = fmt.Errorf("periodic: Cron: bad line %.100q: %w", line, err)
	}
	return s
}

type cronLine struct {
	spec *cron.SpecSchedule
	zone *time.Location
}

const (
	cronSyntax = cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow |
		cron.Descriptor | cron.DowOrDom
	// longestGap is the most years from one 29 February to the next.
	longestGap = 8
	everyHour  = 1<<24 - 1
)

func parseCron(text string) (*cronLine, error) {
	parsed, err := cron.MustNewParser(cronSyntax).WithMaxSearchYears(longestGap).Parse(text)
	if err != nil {
		return nil, err
	}
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return nil, errors.New("it names no time of day; for a period, use Every")
	}
	line := &cronLine{spec, spec.Location}
	// To the library, Local means the zone of the time that it is given.
	spec.Location = time.Local
	// The parser takes "," for an empty field, which Next would seek for years.
	if spec.Second == 0 || spec.Minute == 0 || line.next(time.Now()).IsZero() {
		return nil, errors.New("no date matches it")
	}
	return line, nil
}

// next asks the library once for each stretch of time with one offset from UTC.
// Its Next gives a time twice when the clocks go back: only its own scheduler
// leaves out the second.
func (l *cronLine) next(after time.Time) time.Time {
	byTimeOfDay := l.spec.Hour&everyHour != everyHour
	for at := after.In(l.zone); ; {
		start, end := at.ZoneBounds()
		if !end.IsZero() && !end.After(at) {
			end = at.Add(time.Hour) // ZoneBounds ends a leap year a day early
		}
		if repeatsUntil := start.Add(-shiftAt(start) - 1); byTimeOfDay && after.Before(repeatsUntil) {
			after = repeatsUntil
		}
		tick := l.spec.Next(after.In(time.FixedZone(at.Zone())))
		switch {
		case tick.IsZero():
			return tick
		case end.IsZero() || tick.Before(end):
			return tick.In(l.zone)
		case byTimeOfDay && tick.Before(end.Add(shiftAt(end))):
			return end
		}
		at, after = end, end.Add(-1)
	}
}

// shiftAt returns how far the clocks go forward at t.
func shiftAt(t time.Time) time.Duration {
	_, before := t.Add(-1).Zone()
	_, since := t.Zone()
	return time.Duration(since-before) * time.Second
}
