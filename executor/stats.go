package executor

import (
	"time"

	"github.com/heddle/heddle/internal/task"
)

// Stats is a snapshot of an executor. Its parts are read one after another
// while tasks run. Once WaitIdle has returned they are final, and Submitted is
// the sum of the five endings.
type Stats struct {
	// Workers is the limit, and the sum of IdleWorkers and BusyWorkers.
	Workers, IdleWorkers, BusyWorkers int
	// Pending tasks are accepted and not running: in a queue, or waiting for
	// their key or their next attempt.
	Pending int
	// Active tasks have started and not ended. That includes tasks that wait
	// for others, so it can exceed Workers.
	Active int
	// Blocked is how many submissions wait for room. They are not in
	// Submitted yet.
	Blocked int
	// Keys is how many keys have tasks.
	Keys int
	// Paused is true between Pause and Resume.
	Paused bool
	// Submitted counts submissions, refused ones too.
	Submitted uint64
	Counts

	// PerWorker has one entry for each worker, by index. Tasks that ran on no
	// worker, or on one that Resize removed, count only in the totals.
	PerWorker []WorkerStats
}

// WorkerStats is a snapshot of one worker.
type WorkerStats struct {
	// ID counts from 1.
	ID int
	// Pending is the length of its queue.
	Pending int
	// Busy is true while a task holds the worker's place.
	Busy bool
	// Running is the label of the task that the worker started last, while it
	// is busy.
	Running string
	Counts
}

// Counts is what an executor or a worker has done since the start.
type Counts struct {
	// The tasks that reached each final status.
	Completed, Failed, Cancelled, TimedOut, Rejected uint64
	// Retries counts the attempts that were followed by a wait for another.
	Retries uint64
	// Steals counts the tasks that a worker took from another's queue.
	Steals uint64
	// WakeUps and Parks count how often a worker left and entered its sleep.
	WakeUps, Parks uint64
	// QueueWait is the time from submission to start, and RunTime the time
	// from start to end, of the tasks that ran.
	QueueWait, RunTime Durations
}

// Durations summarises many durations. The percentiles come from a histogram,
// and are within 13% of the true value.
//
// Under a stream of tasks with no timeouts, on an executor with no observers,
// queue waits are sampled, and so are run times while those are under 4 µs.
// The figures are then estimates.
type Durations struct {
	Total, Mean, Max time.Duration
	P50, P90, P99    time.Duration
}

// Stats returns a snapshot. It takes time in proportion to Workers and,
// once a task has waited for a key or a retry, to GOMAXPROCS.
func (e *Executor) Stats() Stats {
	all, size := e.roster()
	totals := e.totals()
	stats := Stats{
		Workers:   size,
		Pending:   totals.pending(),
		Active:    totals.active(),
		Submitted: e.submitted(totals),
		Blocked:   e.room.blockedCount(),
		Keys:      e.keys.count(),
		Paused:    e.paused.Load(),
		PerWorker: make([]WorkerStats, size),
	}
	var times timings
	e.lobby.addTo(&stats.Counts, &times)
	for index, w := range all {
		w.addTo(&stats.Counts, &times)
		if index < size {
			stats.PerWorker[index] = w.stats()
			if stats.PerWorker[index].Busy {
				stats.BusyWorkers++
			}
		}
	}
	stats.IdleWorkers = size - stats.BusyWorkers
	stats.QueueWait, stats.RunTime = times.summaries()
	return stats
}

// submitted can only come out too low while tasks move between queues, so the
// most that it has been is a count that never falls.
//
//nolint:gosec // Counts stay far below 2^63.
func (e *Executor) submitted(sum totals) uint64 {
	now := int64(sum.in)
	e.eachTally(func(w *worker) { now -= int64(w.moving.Load()) })
	for {
		if most := e.mostSubmitted.Load(); now <= most || e.mostSubmitted.CompareAndSwap(most, now) {
			return uint64(max(now, most))
		}
	}
}

func (w *worker) stats() WorkerStats {
	stats := WorkerStats{ID: w.id, Pending: w.queued(), Busy: w.busy.Load()}
	if stats.Busy {
		stats.Running = w.runningLabel()
	}
	w.addTo(&stats.Counts, nil)
	if times := w.times.Load(); times != nil {
		stats.QueueWait, stats.RunTime = times.summaries()
	}
	return stats
}

func (w *worker) addTo(counts *Counts, times *timings) {
	counts.Completed += w.endings(task.Completed).Load()
	counts.Failed += w.endings(task.Failed).Load()
	counts.Cancelled += w.endings(task.Cancelled).Load()
	counts.TimedOut += w.endings(task.TimedOut).Load()
	counts.Rejected += w.endings(task.Rejected).Load()
	counts.Retries += w.retries.Load()
	counts.Steals += w.steals.Load()
	counts.WakeUps += w.wakeUps.Load()
	counts.Parks += w.parks.Load()
	if own := w.times.Load(); own != nil && times != nil {
		times.merge(own)
	}
}
