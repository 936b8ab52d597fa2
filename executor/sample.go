package executor

import (
	"time"

	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/policy"
)

const (
	// Tasks make a stream while they are streamAfter ahead of one to each
	// streamGap. Short of that, each is placed and timed by itself.
	streamAfter = 32
	streamGap   = int64(20 * time.Microsecond)
	// A timed task is larger, so a long queue makes a stream of slower tasks too.
	longQueue    = 64
	longQueueGap = int64(time.Millisecond)
	// clockEvery bounds the tasks that a lane misses after its stream has ended.
	clockEvery = 8
	// Samples thin out as the lead grows, to one in four runs. So the untimed end
	// of a burst, which waits longest, is about an eighth of it at most.
	thinning = 8
	maxLead  = thinning * 4 * policy.MaxRun
)

// sampler picks the tasks whose wait is timed. The same readings of the clock
// tell a stream from a trickle.
type sampler struct {
	clockAt   int64 // when the clock was last read
	unclocked int32 // tasks since then
	untimed   int32 // tasks since the last sample
	lead      int32 // how far ahead the tasks are
}

func (s *sampler) isStream() bool { return s.lead >= streamAfter }

// sample counts a task and those that may follow it. If that task is to be
// timed, it returns the time and how many tasks it stands for.
//
//nolint:gosec // Each number is at most a few runs, or maxLead.
func (e *Executor) sample(s *sampler, count int, queued func() int) (now int64, weight uint32) {
	s.untimed += int32(count)
	if s.unclocked += int32(count); s.isStream() && s.unclocked < clockEvery {
		return 0, 0
	}
	now = e.now()
	due := (now - s.clockAt) / streamGap
	if due > 0 && queued() > longQueue {
		due = (now - s.clockAt) / longQueueGap
	}
	s.lead = int32(min(max(int64(s.lead+s.unclocked)-due, 0), maxLead))
	s.clockAt, s.unclocked = now, 0
	switch {
	case !s.isStream():
		weight = uint32(count) // its wait says nothing of a stream that has ended
	case s.untimed < s.lead/thinning:
		return 0, 0
	default:
		weight = uint32(s.untimed)
	}
	s.untimed = 0
	return now, weight
}

// stamp acts on what sample returned.
func stamp(t *task.Task, now int64, weight uint32) {
	if weight == 0 {
		return
	}
	if history := t.KeepHistory(weight); history != nil {
		history.Submitted.CompareAndSwap(0, now)
	}
}
