package parallel

import (
	"math"
	"time"
)

const (
	// runTime is how long a run should take: long against the cost of claiming
	// it, and short against the wait at the end of a loop.
	runTime = 20 * time.Microsecond
	// maxRun bounds how many items can be stuck behind a slow one.
	maxRun = 64
	// A run is at most so many times as long as the last that was timed.
	itemGrowth, rangeGrowth = 8, 32
	// maxUntimed is how many runs may pass between readings of the clock, each
	// of which costs as much as ten cheap items.
	maxUntimed = 16
)

var epoch = time.Now()

// clock reads only the monotonic clock, at half the cost of time.Now.
func clock() time.Duration { return time.Since(epoch) }

// party is the state of one goroutine in a loop.
type party struct {
	*loop
	size int // of the next run

	block, listed *block // where it claims, and what it has at blocks[slot]
	slot          int

	measured   int // the size that the last reading allows
	due        int // the next reading is after so many items
	runs       int // since the last reading
	items      int
	read       time.Duration
	unreported int
}

func (p *party) start() {
	p.size, p.measured = max(1, p.grain), 1
	if p.grain == 0 {
		p.read = clock()
	}
}

// ran sizes the next run after one from lo to hi.
func (p *party) ran(lo, hi int) {
	if p.meter != nil && p.wants(hi-1) {
		p.unreported += hi - lo
	}
	if p.grain > 0 {
		p.report()
		return
	}
	longest := p.longest(hi)
	p.runs++
	if p.items += hi - lo; p.items >= p.due || p.runs == maxUntimed {
		p.report()
		p.measure(hi-lo, longest)
	}
	p.size = min(p.measured, longest)
}

func (p *party) report() {
	p.meter.add(p.unreported)
	p.unreported = 0
}

// longest bounds a run that starts at from.
func (p *party) longest(from int) int {
	if !p.ranged {
		return maxRun
	}
	return max(1, max(p.all.end-from, p.all.end/2)/(2*p.limit))
}

func (p *party) measure(last, longest int) {
	now := clock()
	const most = math.MaxInt32 / rangeGrowth
	growth := itemGrowth
	if p.ranged {
		growth = rangeGrowth
	}
	fit := int(min(most, float64(p.items)*float64(runTime)/float64(max(1, now-p.read))))
	p.read, p.runs, p.items = now, 0, 0
	p.measured, p.due = max(1, min(fit, min(last, most)*growth)), fit
	if p.measured < min(fit, longest) {
		p.due = 0 // still growing
	}
}
