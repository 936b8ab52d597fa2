package execdebug

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	shardCount = 32
	// historyLength is how far back the charts go.
	historyLength = 2 * time.Minute
)

// record is what a monitor knows about one executor.
type record struct {
	name     string
	settings *settings
	subject  atomic.Pointer[subject] // nil until Watch
	sampler  sampler
	shards   [shardCount]shard
	failures failures

	mu      sync.Mutex
	history []sampleView
}

func newRecord(name string, settings *settings) *record {
	r := &record{name: name, settings: settings}
	r.sampler.sample = r.sample
	return r
}

func (r *record) shardOf(workerID int) *shard { return &r.shards[workerID%shardCount] }

func (r *record) eachRun(visit func(*run)) {
	for i := range r.shards {
		r.shards[i].each(visit)
	}
}

// sample adds a point to the charts and warns of stalls. It reports whether
// the executor did anything in the time that the point covers.
func (r *record) sample(now time.Time, covered time.Duration) (active bool) {
	var sum tally
	for i := range r.shards {
		r.shards[i].drainInto(&sum)
	}
	point := sampleView{
		Time: now, Wait: sum.waits.percentiles(),
		Ended: float64(sum.ended) / covered.Seconds(), Failed: float64(sum.failed) / covered.Seconds(),
	}
	var warnings []*taskView
	r.eachRun(func(task *run) {
		active = true
		if !task.retrying {
			point.Running++
		}
		if warning := task.dueWarning(now, r.settings.stallThreshold); warning != nil {
			warnings = append(warnings, warning)
		}
	})
	if s := r.subject.Load(); s != nil {
		point.Pending = s.ex.Pending()
	}
	r.mu.Lock()
	r.history = append(recent(r.history, now), point)
	r.mu.Unlock()

	for _, warning := range warnings {
		r.warn(warning)
	}
	return active || sum.ended > 0
}

func (r *record) samples(now time.Time) []sampleView {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.history = recent(r.history, now)
	return append([]sampleView{}, r.history...)
}

func recent(history []sampleView, now time.Time) []sampleView {
	return slices.DeleteFunc(history, func(point sampleView) bool { return now.Sub(point.Time) > historyLength })
}
