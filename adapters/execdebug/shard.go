package execdebug

import (
	"sync"
	"time"

	"github.com/heddle/heddle/result"
)

// shard is what the observer knows about the tasks that some of an executor's
// workers started.
type shard struct {
	mu     sync.Mutex
	newest *run // a list, because a map would keep the memory of a burst
	tally  tally
}

// tally is what has happened since the last sample.
type tally struct {
	ended, failed int
	waits         histogram
}

func (t *tally) count(status result.Status) {
	t.ended++
	if isFailure(status) {
		t.failed++
	}
}

func (s *shard) add(r *run, wait time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.older = s.newest; r.older != nil {
		r.older.newer = r
	}
	s.newest = r
	s.tally.waits.add(wait)
}

// remove ends r, and returns its warning if one is still due.
func (s *shard) remove(r *run, status result.Status, now time.Time, threshold time.Duration) *taskView {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.older != nil {
		r.older.newer = r.newer
	}
	if r.newer != nil {
		r.newer.older = r.older
	} else {
		s.newest = r.older
	}
	r.older, r.newer = nil, nil
	s.tally.count(status)
	defer r.worker.Store(0)
	return r.dueWarning(now, threshold)
}

// suspend notes that an attempt of r has failed, and returns its warning if one
// is still due.
func (s *shard) suspend(r *run, attempt int, now time.Time, threshold time.Duration) *taskView {
	s.mu.Lock()
	defer s.mu.Unlock()
	warning := r.dueWarning(now, threshold)
	r.worker.Store(0)
	r.since, r.attempt, r.retrying, r.warned = now, attempt+1, true, false
	return warning
}

func (s *shard) resume(r *run, worker int, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r.worker.Store(int64(worker))
	r.since, r.retrying = now, false
}

func (s *shard) countUnrun(status result.Status) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tally.count(status)
}

// each visits the runs under the lock, newest first.
func (s *shard) each(visit func(*run)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for r := s.newest; r != nil; r = r.older {
		visit(r)
	}
}

// drainInto moves the tally to sum.
func (s *shard) drainInto(sum *tally) {
	s.mu.Lock()
	defer s.mu.Unlock()
	sum.ended += s.tally.ended
	sum.failed += s.tally.failed
	for i, count := range &s.tally.waits {
		sum.waits[i] += count
	}
	s.tally = tally{}
}
