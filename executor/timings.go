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

// record adds the times of a task that has ended.
func (w *worker) record(spec *task.Spec) {
	started := spec.Started.Load()
	if started == 0 {
		return
	}
	if w.times.Load() == nil {
		w.times.CompareAndSwap(nil, new(timings))
	}
	t := w.times.Load()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.wait.add(time.Duration(started-spec.Submitted.Load()), spec.Weight)
	t.run.add(time.Duration(spec.Finished.Load()-started), spec.Weight)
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
	return t.wait.summary(), t.run.summary()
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

func (h *histogram) summary() Durations {
	const longestDuration = 1<<63 - 1024 // the greatest that a float64 holds exactly
	return Durations{
		Total: time.Duration(min(h.total, longestDuration)), Mean: h.mean(), Max: h.longest,
		P50: h.percentile(50), P90: h.percentile(90), P99: h.percentile(99),
	}
}
