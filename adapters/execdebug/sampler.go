package execdebug

import (
	"sync/atomic"
	"time"
)

const samplePeriod = time.Second

// sampler calls sample once a period, until that reports no activity. So the
// charts have a past when the page is opened, and an idle executor has no timer.
type sampler struct {
	sample func(now time.Time, covered time.Duration) (active bool)
	armed  atomic.Bool
}

// wake must follow whatever the next sample should see. While the timer is
// armed it only reads.
func (s *sampler) wake() {
	if s.armed.Load() || !s.armed.CompareAndSwap(false, true) {
		return
	}
	since := time.Now()
	time.AfterFunc(samplePeriod, func() {
		// Disarmed first: what sample misses then arms the timer by itself.
		s.armed.Store(false)
		if now := time.Now(); s.sample(now, now.Sub(since)) {
			s.wake()
		}
	})
}
