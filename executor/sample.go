package executor

import (
	"time"

	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/policy"
)

const (
	// Tasks make a stream once they are streamAfter ahead of one to each
	// streamGap. Short of that, each is placed and timed by itself.
	streamAfter = 32
	streamGap   = int64(20 * time.Microsecond)
	// A timed task is larger, so in a queue this long only samples are timed.
	longQueue   = 64
	sampleEvery = 4 * policy.MaxRun
)

// sampler picks the tasks whose wait is timed. The same readings of the clock
// tell a stream from a trickle.
type sampler struct {
	lead    int64 // how far ahead the tasks are
	stampAt int64 // when the clock was last read
	untimed int   // tasks since then
	weight  int   // and between that reading and the one before
}

func (s *sampler) isStream() bool { return s.lead == streamAfter }

// sample counts a task and those that may follow it. If that task is to be
// timed, it returns the time and how many tasks it stands for.
func (e *Executor) sample(s *sampler, count int, queued func() int) (now int64, weight uint32) {
	s.untimed += count
	// In a long queue the samples thin out by degrees. Slow tasks from many
	// goroutines would otherwise go unseen until each lane had had its fill.
	if s.untimed < sampleEvery && (s.isStream() || s.untimed < 2*s.weight && queued() > longQueue) {
		return 0, 0
	}
	now, weight = e.now(), uint32(s.untimed) //nolint:gosec // At most a few runs.
	s.lead = min(max(s.lead+int64(s.untimed)-(now-s.stampAt)/streamGap, 0), streamAfter)
	s.stampAt, s.weight, s.untimed = now, s.untimed, 0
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
