package periodic

import (
	"math/rand/v2"
	"time"
)

// arm sets the next tick, or none for the zero time. It needs mu.
func (j *Job) arm(due time.Time) {
	j.due, j.offset = due, 0
	if due.IsZero() {
		if j.timer != nil {
			j.timer.Stop()
		}
		return
	}
	if most := j.jitter; most > 0 {
		if !j.schedule.countsFromRun() {
			most = min(most, j.schedule.Next(due).Sub(due))
		}
		j.offset = rand.N(max(most, 1)) //nolint:gosec // Jitter is no secret.
	}
	j.setTimer()
}

func (j *Job) setTimer() {
	wait := time.Until(j.due.Add(j.offset))
	if j.timer == nil {
		j.timer = time.AfterFunc(wait, j.fire)
	} else {
		j.timer.Reset(wait)
	}
}

func (j *Job) fire() {
	if r := j.tick(); r != nil {
		r.post()
	}
}

// tick accounts for the ticks that are due, and returns the run to post, if any.
func (j *Job) tick() *run {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.isOver() || j.due.IsZero() {
		return nil
	}
	now := time.Now().Add(-j.offset)
	if now.Before(j.due) { // the clock was set back, or the tick moved
		j.setTimer()
		return nil
	}
	all, last, next := j.schedule.elapsed(j.due, now)
	j.arm(next)

	wanted := all
	switch {
	case all.count == 1 || j.missed == RunAllMissed:
	case j.missed == RunMissedOnce:
		wanted = ticks{last, 1}
	default:
		wanted = ticks{}
	}
	j.skip(all.count - j.owe(wanted))
	return j.nextRun()
}

// owe takes on as many of wanted as the rule for overlaps allows, and returns
// how many. It needs mu.
func (j *Job) owe(wanted ticks) int64 {
	switch {
	case j.overlap == SkipOverlap && len(j.runs) > 0:
		return 0
	case j.owed.count == 0:
		j.owed = wanted
	case j.missed == RunAllMissed:
		j.owed.count += wanted.count
	default:
		return 0
	}
	return wanted.count
}

func (j *Job) skip(count int64) { j.stats.Skips += uint64(max(0, count)) }

// nextRun returns a run that the caller must post, or nil. A job posts one at a
// time, so a full queue blocks at most one goroutine for it. It needs mu.
func (j *Job) nextRun() *run {
	if j.posting != nil || len(j.runs) > 0 && j.overlap != AllowOverlap {
		return nil
	}
	var tick time.Time
	switch {
	case j.owed.count > 0:
		tick = j.owed.first
		if j.owed.count--; j.owed.count > 0 {
			j.owed.first = j.schedule.Next(tick)
		}
	case !j.asked.IsZero():
		tick, j.asked = j.asked, time.Time{}
	default:
		return nil
	}
	if j.schedule.countsFromRun() {
		j.arm(time.Time{})
	}
	j.posting = j.newRun(tick)
	j.runs = append(j.runs, j.posting)
	return j.posting
}

// proceed does whatever a change to the runs allows. It needs mu.
func (j *Job) proceed() {
	if j.isOver() {
		return
	}
	if r := j.nextRun(); r != nil {
		// The caller may be a worker, which must not wait for room.
		go r.post()
		return
	}
	switch {
	case len(j.runs) > 0 || !j.due.IsZero():
	case j.schedule.kind == fixedDelay:
		j.arm(j.schedule.Next(time.Now()))
	default:
		j.end()
	}
}
