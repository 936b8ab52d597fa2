package executor

import (
	"math/bits"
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

// stopwatch times the run of a task that has no Spec, and stands for weight tasks.
type stopwatch struct {
	worker  *worker
	started int64
	weight  uint32
}

func (e *Executor) startWatch(w *worker) stopwatch {
	weight := w.untimed
	w.untimed = 0
	return stopwatch{w, e.clock.Now(), weight}
}

func (e *Executor) stopWatch(s stopwatch) {
	s.worker.addTimes(0, 0, time.Duration(e.clock.Now()-s.started), s.weight)
}

// record adds the times of a task that has ended.
func (w *worker) record(spec *task.Spec) {
	if started := spec.Started.Load(); started != 0 {
		w.addTimes(time.Duration(started-spec.Submitted.Load()), spec.Weight, time.Duration(spec.Finished.Load()-started), 1)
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

// histogram has four buckets for each power of two, up to 2^46 ns (19 hours).
type histogram struct {
	count   int64
	total   float64 // the waits of a long queue would soon overflow a Duration
	longest time.Duration
	buckets [4 * 45]int64
}

func (h *histogram) add(d time.Duration, weight uint32) {
	d = max(d, 0)
	h.count += int64(weight)
	h.total += float64(d) * float64(weight)
	h.longest = max(h.longest, d)
	shift := max(0, bits.Len64(uint64(d))-3) //nolint:gosec // d is not negative.
	h.buckets[min(4*shift+int(d>>shift), len(h.buckets)-1)] += int64(weight)
}

func middleOf(bucket int) time.Duration {
	shift := max(0, bucket/4-1)
	return time.Duration(bucket-4*shift)<<shift + time.Duration(1)<<shift/2
}

func (h *histogram) merge(other *histogram) {
	h.count += other.count
	h.total += other.total
	h.longest = max(h.longest, other.longest)
	for i, count := range &other.buckets {
		h.buckets[i] += count
	}
}

func (h *histogram) mean() time.Duration { return time.Duration(h.total / float64(max(1, h.count))) }

func (h *histogram) percentile(percent int64) time.Duration {
	rank := (h.count*percent + 99) / 100
	for bucket, count := range &h.buckets {
		if rank -= count; rank <= 0 {
			return min(middleOf(bucket), h.longest)
		}
	}
	return h.longest
}

func (h *histogram) summary(tasks int64) Durations {
	const longestDuration = 1<<63 - 1024 // the greatest that a float64 holds exactly
	total := h.total * (float64(tasks) / float64(max(1, h.count)))
	return Durations{
		Total: time.Duration(min(total, longestDuration)), Mean: h.mean(), Max: h.longest,
		P50: h.percentile(50), P90: h.percentile(90), P99: h.percentile(99),
	}
}
