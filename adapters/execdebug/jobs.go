package execdebug

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/heddle/heddle/periodic"
)

// WatchJob puts job on the page until it has ended. Its executor must have been
// passed to [Monitor.Watch].
func (m *Monitor) WatchJob(job *periodic.Job) error {
	if job == nil || job.Executor() == nil {
		return errors.New("execdebug: WatchJob: job is nil or empty; make one with periodic.Start")
	}
	ex := job.Executor()
	switch s := m.recordOf(ex.Name()).subject.Load(); {
	case s != nil && s.ex == ex:
		s.jobs.add(job)
	case ex.Context().Err() == nil:
		return fmt.Errorf("execdebug: WatchJob: job %q runs on executor %q; pass that to Watch first", job.Name(), ex.Name())
	}
	return nil
}

// jobs are the watched jobs of one executor, with the order in which they came.
type jobs struct {
	mu      sync.Mutex
	watched map[*periodic.Job]int
	added   int
	kept    int // by the last prune
}

func (j *jobs) add(job *periodic.Job) {
	j.mu.Lock()
	defer j.mu.Unlock()
	// Jobs that have ended must go even if nobody looks at the page.
	if len(j.watched) >= 2*j.kept {
		j.prune()
	}
	j.added++
	j.watched[job] = j.added
}

// prune makes a new map, as an old one keeps its size. It needs mu.
func (j *jobs) prune() {
	live := make(map[*periodic.Job]int)
	for job, order := range j.watched {
		select {
		case <-job.Done():
		default:
			live[job] = order
		}
	}
	j.watched, j.kept = live, len(live)
}

// views returns the jobs in the order of their names.
func (j *jobs) views() []jobView {
	j.mu.Lock()
	j.prune()
	all := slices.SortedFunc(maps.Keys(j.watched), func(a, b *periodic.Job) int {
		return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(j.watched[a], j.watched[b]))
	})
	j.mu.Unlock()

	views := make([]jobView, len(all))
	for i, job := range all {
		stats := job.Stats()
		views[i] = jobView{
			Name: clip(stats.Name, maxName), Schedule: stats.Schedule, Next: stats.Next, LastRun: stats.LastRun, Active: stats.Active,
			Runs: stats.Runs, Skips: stats.Skips, Failures: stats.Failures, Refusals: stats.Refusals, LastError: errorText(stats.LastErr),
		}
	}
	return views
}
