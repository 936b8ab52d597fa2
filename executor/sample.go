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

// sample decides whether t, the first of count tasks, is timed.
func (e *Executor) sample(s *sampler, t *task.Task, count int, queued func() int) {
	s.untimed += count
	if s.untimed < sampleEvery && (s.isStream() || queued() > longQueue) {
		return
	}
	now := e.now()
	if now-s.stampAt <= streamGap*int64(s.untimed) {
		s.streak = min(s.streak+s.untimed, streamAfter)
	} else {
		s.streak = 0
	}
	if history := t.KeepHistory(uint32(s.untimed)); history != nil { //nolint:gosec // At most a few runs.
		history.Submitted.CompareAndSwap(0, now)
	}
	s.stampAt, s.untimed = now, 0
}
