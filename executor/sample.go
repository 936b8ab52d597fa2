package executor

import (
	"time"

	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/policy"
)

const (
	// A stream is streamAfter tasks in a row, each within streamGap of the one
	// before. Short of that, each is placed and timed by itself.
	streamAfter = 32
	streamGap   = int64(20 * time.Microsecond)
	// A timed task is larger, so in a queue this long only samples are timed.
	longQueue   = 64
	sampleEvery = 4 * policy.MaxRun
)

// sampler picks the tasks whose wait is timed. The same readings of the clock
// tell a stream from a trickle.
type sampler struct {
	streak  int   // tasks in a row that came close together
	stampAt int64 // when the clock was last read
	untimed int   // tasks since then
}

func (s *sampler) isStream() bool { return s.streak >= streamAfter }

// sample counts a task and those that may follow it. If that task is to be
// timed, it returns the time and how many tasks it stands for.
func (e *Executor) sample(s *sampler, count int, queued func() int) (now int64, weight uint32) {
	s.untimed += count
	if s.untimed < sampleEvery && (s.isStream() || queued() > longQueue) {
		return 0, 0
	}
	now, weight = e.now(), uint32(s.untimed) //nolint:gosec // At most a few runs.
	if now-s.stampAt <= streamGap*int64(s.untimed) {
		s.streak = min(s.streak+s.untimed, streamAfter)
	} else {
		s.streak = 0
	}
	s.stampAt, s.untimed = now, 0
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
