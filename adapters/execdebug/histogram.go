package execdebug

import (
	"math"
	"time"
)

// histogram counts durations by the leading bits of their float32 form: the
// exponent, and three more. That is eight buckets for each power of two, up to
// 2^48 ns (three days), and a percentile within 7%.
type histogram [48 * 8]uint32

const (
	droppedBits = 20
	bucketOfOne = 127 << 3
)

func (h *histogram) add(d time.Duration) {
	bucket := math.Float32bits(float32(max(d, 1)))>>droppedBits - bucketOfOne
	h[min(int(bucket), len(h)-1)]++
}

// percentiles returns nil if nothing was counted.
func (h *histogram) percentiles() *waitView {
	var total float64
	for _, count := range h {
		total += float64(count)
	}
	if total == 0 {
		return nil
	}
	return &waitView{P50: h.secondsAt(0.5 * total), P90: h.secondsAt(0.9 * total), P99: h.secondsAt(0.99 * total)}
}

// secondsAt returns the middle of the bucket that holds the value of this rank.
func (h *histogram) secondsAt(rank float64) float64 {
	bucket := uint32(0)
	for ; rank > float64(h[bucket]); bucket++ {
		rank -= float64(h[bucket])
	}
	middle := math.Float32frombits((bucket+bucketOfOne)<<droppedBits | 1<<(droppedBits-1))
	return time.Duration(middle).Seconds()
}
