package periodic_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/internal/bubble"
	"github.com/heddle/heddle/periodic"
)

func TestCronTicks(t *testing.T) {
	const newYork, berlin, lordHowe = "CRON_TZ=America/New_York ", "CRON_TZ=Europe/Berlin ", "CRON_TZ=Australia/Lord_Howe "
	for name, c := range map[string]struct {
		line  string
		times []string // where to start, and the ticks from there
	}{
		"a time that is left out":              {newYork + "30 2 * * *", []string{"2026-03-07 02:30 -0500", "2026-03-08 03:00 -0400", "2026-03-09 02:30 -0400"}},
		"a time that is left out, in Berlin":   {berlin + "30 2 * * *", []string{"2026-03-28 02:30 +0100", "2026-03-29 03:00 +0200", "2026-03-30 02:30 +0200"}},
		"a time that is left out, of two":      {newYork + "30 1,2 * * *", []string{"2026-03-08 01:30 -0500", "2026-03-08 03:00 -0400", "2026-03-09 01:30 -0400"}},
		"a time that is left out, at midnight": {"CRON_TZ=America/Santiago @daily", []string{"2026-09-05 00:00 -0400", "2026-09-06 01:00 -0300", "2026-09-07 00:00 -0300"}},
		"after half an hour is left out":       {lordHowe + "0 5 * * *", []string{"2026-10-03 05:00 +1030", "2026-10-04 05:00 +1100"}},
		"a time that comes twice":              {newYork + "30 1 * * *", []string{"2026-10-31 01:30 -0400", "2026-11-01 01:30 -0400", "2026-11-02 01:30 -0500"}},
		"a time that comes twice, in Berlin":   {berlin + "30 2 * * *", []string{"2026-10-24 02:30 +0200", "2026-10-25 02:30 +0200", "2026-10-26 02:30 +0100"}},
		"from within the repeated hour":        {berlin + "30 2 * * *", []string{"2026-10-25 02:10 +0100", "2026-10-26 02:30 +0100"}},
		"hourly as clocks go forward":          {newYork + "@hourly", []string{"2026-03-08 01:00 -0500", "2026-03-08 03:00 -0400", "2026-03-08 04:00 -0400"}},
		"hourly as clocks go back":             {newYork + "@hourly", []string{"2026-11-01 01:00 -0400", "2026-11-01 01:00 -0500", "2026-11-01 02:00 -0500"}},
		"half past as clocks go forward":       {newYork + "30 * * * *", []string{"2026-03-08 01:30 -0500", "2026-03-08 03:30 -0400"}},
		"the end of a leap year":               {berlin + "@daily", []string{"2040-12-30 00:00 +0100", "2040-12-31 00:00 +0100", "2041-01-01 00:00 +0100"}},
		"across several changes":               {berlin + "@yearly", []string{"2040-01-01 00:00 +0100", "2041-01-01 00:00 +0100"}},
		"either kind of day":                   {"CRON_TZ=UTC 0 0 13 * FRI", []string{"2026-01-08 00:00 +0000", "2026-01-09 00:00 +0000", "2026-01-13 00:00 +0000"}},
		"the longest wait for a leap day":      {"CRON_TZ=UTC 0 0 29 2 *", []string{"2096-02-29 00:00 +0000", "2104-02-29 00:00 +0000"}},
	} {
		t.Run(name, func(t *testing.T) {
			var previous time.Time
			for i, text := range c.times {
				want, err := time.Parse("2006-01-02 15:04 -0700", text)
				require.NoError(t, err)
				if i > 0 {
					assert.Equal(t, want.UTC(), periodic.Cron(c.line).Next(previous).UTC())
				}
				previous = want
			}
		})
	}
}

func TestCronWithNoZoneIsLocal(t *testing.T) {
	elsewhere := time.Date(2026, 6, 1, 0, 0, 0, 0, time.FixedZone("", 3*3600+7*60))
	assert.Equal(t, "09:00", periodic.Cron("0 9 * * *").Next(elsewhere).Local().Format("15:04"))
}

func TestDailyJobRunsOnceEachDayOfAYear(t *testing.T) {
	for _, line := range []string{"30 1 * * *", "30 2 * * *"} {
		inBubble(t, func(t *testing.T, ex *bubble.Executor) {
			job := start(t, ex, periodic.Cron("CRON_TZ=America/New_York "+line), ex.Mark)
			synctest.Sleep(366 * 24 * time.Hour) // a bubble starts with the year 2000
			assert.Equal(t, [4]uint64{366}, counts(job), line)
		})
	}
}

func TestClockSetForwardByYears(t *testing.T) {
	inBubble(t, func(t *testing.T, ex *bubble.Executor) {
		const years = 50 * 365 * 24 * time.Hour
		job := start(t, ex, periodic.Cron("* * * * * *"), ex.Mark)
		job.FireIn(years)
		synctest.Sleep(years + second)
		assert.Equal(t, []time.Duration{years, years + second}, ex.Times.All())
	})
}
