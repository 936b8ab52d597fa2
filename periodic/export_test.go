package periodic

import "time"

// FireIn makes the job's timer fire at the wrong time, as a frozen process or a
// change of the clock does.
func (j *Job) FireIn(d time.Duration) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.timer.Reset(d)
}
