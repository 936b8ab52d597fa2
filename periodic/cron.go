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
// When clocks go forward, a time that is left out ticks an hour later. When they
// go back, a time that comes twice ticks only the first time, unless the line
// ticks in every hour of the day.
func Cron(line string) Schedule {
	s := Schedule{kind: calendar, text: "cron " + line}
	var err error
	if s.line, err = parseCron(line); err != nil {
		s.err = fmt.Errorf("periodic: Cron: bad line %.100q: %w", line, err)
	}
	return s
}

type cronLine struct{ spec *cron.SpecSchedule }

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
	line := &cronLine{spec}
	// The parser takes "," for an empty field, which Next would seek for years.
	if spec.Second == 0 || spec.Minute == 0 || line.next(time.Now()).IsZero() {
		return nil, errors.New("no date matches it")
	}
	return line, nil
}

func (l *cronLine) next(after time.Time) time.Time {
	// For a local schedule the library goes by the zone of its argument.
	tick := l.spec.Next(after.In(l.spec.Location))
	// It leaves the times that come twice to its own runner.
	for l.spec.Hour&everyHour != everyHour && isRepeat(tick) {
		tick = l.spec.Next(tick)
	}
	return tick
}

// isRepeat reports whether the clock has shown t's time before, and was set back.
func isRepeat(t time.Time) bool {
	change, _ := t.ZoneBounds()
	if change.IsZero() {
		return false
	}
	_, before := change.Add(-time.Second).Zone()
	_, since := t.Zone()
	return t.Sub(change) < time.Duration(before-since)*time.Second
}
