package parallel

import (
	"sync"
	"sync/atomic"
	"time"
)

const (
	progressSteps    = 200
	progressInterval = 100 * time.Millisecond
)

// meter counts finished items, and calls report now and then. A nil meter does
// nothing.
type meter struct {
	report func(done, total int)
	total  int

	done    atomic.Int64
	dueDone atomic.Int64 // the count that is worth a report
	dueTime atomic.Int64 // the clock reading that is

	mu       sync.Mutex // held during report
	reported int
}

func newMeter(report func(done, total int), total int) *meter {
	if report == nil {
		return nil
	}
	return &meter{report: report, total: total}
}

func (m *meter) add(items int) {
	if m != nil && items > 0 {
		m.count(items)
	}
}

func (m *meter) count(items int) {
	switch done := m.done.Add(int64(items)); {
	case done == int64(m.total):
		m.mu.Lock()
	case done < m.dueDone.Load() && int64(clock()) < m.dueTime.Load():
		return
	case !m.mu.TryLock(): // a slow report holds up one worker, not all
		return
	}
	defer m.mu.Unlock()
	if done := int(m.done.Load()); done > m.reported {
		m.reported = done
		m.dueDone.Store(int64(done + min(m.total/progressSteps, m.total-done)))
		m.dueTime.Store(int64(clock() + progressInterval))
		m.report(done, m.total)
	}
}
