package executor

import (
	"sync"
	"time"

	"github.com/heddle/heddle/internal/task"
)

// timings are the queue waits and run times of one worker.
type timings struct {
	mu        sync.Mutex
	wait, run histogram
}

// Two readings of the clock cost as much as a tiny task. So after one of those,
// a worker lets some go untimed; after any other, it times the next.
const (
	tinyTask   = 4 * time.Microsecond
	tinyStride = 61 // a prime, so that it does not keep step with a pattern
)

func (w *worker) runsTinyTasks() bool { return w.stride.Load() == tinyStride }

// stopwatch times the run of a task that has no History, and stands for weight tasks.
type stopwatch struct {
	worker  *worker
	started int64
	weight  uint32
}

func (e *Executor) startWatch(w *worker) stopwatch {
	weight := w.untimed
	w.untimed = 0
	return stopwatch{w, e.now(), weight}
}

func (e *Executor) stopWatch(s stopwatch) {
	s.worker.addTimes(0, 0, time.Duration(e.now()-s.started), s.weight)
}

// record adds the times of a task that has ended.
func (w *worker) record(history *task.History) {
	if started := history.Started.Load(); started != 0 {
		w.addTimes(time.Duration(started-history.Submitted.Load()), history.Weight, time.Duration(history.Finished.Load()-started), 1)
	}
}

func (w *worker) addTimes(wait time.Duration, waitWeight uint32, run time.Duration, runWeight uint32) {
	if w.times.Load() == nil {
		w.times.CompareAndSwap(nil, new(timings))
	}
	stride := uint32(1)
	if run < tinyTask {
		stride = tinyStride
	}
	if w.stride.Load() != stride {
		w.stride.Store(stride)
	}
	t := w.times.Load()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.wait.add(wait, waitWeight)
	t.run.add(run, runWeight)
}

// merge adds other to t, which is not shared.
func (t *timings) merge(other *timings) {
	other.mu.Lock()
	defer other.mu.Unlock()
	t.wait.merge(&other.wait)
	t.run.merge(&other.run)
}

func (t *timings) summaries() (wait, run Durations) {
	t.mu.Lock()
	defer t.mu.Unlock()
	// Fewer waits than runs are timed, so the waits' total is scaled up.
	return t.wait.summary(max(t.wait.count, t.run.count)), t.run.summary(t.run.count)
}

func (t *timings) meanRun() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.run.mean()
}
