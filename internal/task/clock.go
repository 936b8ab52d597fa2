package task

import "time"

// Clock turns times into single words. A reading costs about half of time.Now,
// and is never zero, so zero can mean "not yet".
type Clock struct{ origin time.Time }

// NewClock returns a clock that starts now.
func NewClock() Clock { return Clock{origin: time.Now().Add(-1)} }

// Now returns a reading.
func (c *Clock) Now() int64 { return int64(time.Since(c.origin)) }

// Time returns the time of a reading, or the zero time for zero.
func (c *Clock) Time(reading int64) time.Time {
	if reading == 0 {
		return time.Time{}
	}
	return c.origin.Add(time.Duration(reading))
}
