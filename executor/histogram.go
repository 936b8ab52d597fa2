package executor

import (
	"math/bits"
	"slices"
	"time"
)

// histogram has four buckets for each power of two. It keeps only the range
// that is in use, as there are two for each of up to thousands of workers.
type histogram struct {
	count   int64
	total   float64 // the waits of a long queue would soon overflow a Duration
	longest time.Duration
	first   int
	buckets []int64 // from bucket number first on
}

func (h *histogram) add(d time.Duration, weight uint32) {
	if weight == 0 {
		return
	}
	d = max(d, 0)
	h.count += int64(weight)
	h.total += float64(d) * float64(weight)
	h.longest = max(h.longest, d)
	shift := max(0, bits.Len64(uint64(d))-3)
	*h.bucket(4*shift + int(d>>shift)) += int64(weight)
}

func (h *histogram) bucket(number int) *int64 {
	if h.buckets == nil {
		h.first, h.buckets = number&^7, make([]int64, 8)
	}
	if number < h.first {
		h.buckets = slices.Concat(make([]int64, h.first-number&^7), h.buckets)
		h.first = number &^ 7
	}
	if missing := number&^7 + 8 - h.first - len(h.buckets); missing > 0 {
		h.buckets = append(h.buckets, make([]int64, missing)...)
	}
	return &h.buckets[number-h.first]
}

func middleOf(bucket int) time.Duration {
	shift := max(0, bucket/4-1)
	return time.Duration(bucket-4*shift)<<shift + time.Duration(1)<<shift/2
}

func (h *histogram) merge(other *histogram) {
	h.count += other.count
	h.total += other.total
	h.longest = max(h.longest, other.longest)
	for i, count := range other.buckets {
		*h.bucket(other.first + i) += count
	}
}

func (h *histogram) mean() time.Duration { return time.Duration(h.total / float64(max(1, h.count))) }

func (h *histogram) percentile(percent int64) time.Duration {
	rank := (h.count*percent + 99) / 100
	for i, count := range h.buckets {
		if rank -= count; rank <= 0 {
			return min(middleOf(h.first+i), h.longest)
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
