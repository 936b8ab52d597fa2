package execdebug

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/heddle/heddle/executor"
)

// maxOldest is how many of an executor's tasks are listed by age.
const maxOldest = 20

func (m *Monitor) snapshot() pageView {
	page := pageView{
		Time: time.Now(), Executors: []executorView{},
		StallThreshold: m.settings.stallThreshold.Seconds(), HistoryLength: historyLength.Seconds(),
	}
	for _, r := range m.watched() {
		// No observer hears of a task that is queued on a paused executor.
		r.sampler.wake()
		page.Executors = append(page.Executors, r.snapshot(page.Time))
	}
	slices.SortFunc(page.Executors, func(a, b executorView) int { return cmp.Compare(a.Name, b.Name) })
	return page
}

func (r *record) snapshot(now time.Time) executorView {
	s := r.subject.Load()
	stats := s.ex.Stats()
	view := executorView{
		Name: r.name, State: "running", Config: s.config(), Totals: totalsOf(&stats),
		History: r.samples(now), Failures: r.failures.newestFirst(), Jobs: s.jobs.views(),
	}
	if s.isClosed() {
		view.State = "shutting_down"
	} else if stats.Paused {
		view.State = "paused"
	}

	tasks := []taskView{}
	r.eachRun(func(task *run) { tasks = append(tasks, task.view(now, r.settings.stallThreshold)) })
	view.Workers = workersOf(stats.PerWorker, tasks)
	for _, task := range tasks {
		if task.Stalled {
			view.Totals.Stalled++
		}
	}
	slices.SortStableFunc(tasks, func(a, b taskView) int { return cmp.Compare(b.age, a.age) })
	view.Oldest = tasks[:min(len(tasks), maxOldest)]
	return view
}

// view needs the lock of r's shard.
func (r *run) view(now time.Time, threshold time.Duration) taskView {
	age := max(0, now.Sub(r.since))
	return taskView{
		ID: r.id, Name: clip(r.name, maxName), Key: clip(r.key, maxName), Worker: int(r.worker.Load()),
		Attempt: r.attempt, Age: age.Seconds(), age: age, Retrying: r.retrying, Stalled: r.isStalled(now, threshold),
	}
}

// workersOf gives each busy worker the task that it started last, of those that
// have not ended. The older ones wait for it, or have given up their place.
func workersOf(stats []executor.WorkerStats, newestFirst []taskView) []workerView {
	workers := make([]workerView, len(stats))
	for i := range stats {
		workers[i] = workerView{ID: stats[i].ID, Queued: stats[i].Pending, Completed: stats[i].Completed}
	}
	for _, task := range newestFirst {
		i := task.Worker - 1
		if i >= 0 && i < len(stats) && stats[i].Busy && (workers[i].Task == nil || task.age < workers[i].Task.age) {
			workers[i].Task = &task
		}
	}
	for i := range stats {
		if stats[i].Busy && workers[i].Task == nil {
			workers[i].Task = &taskView{Name: clip(stats[i].Running, maxName), Worker: stats[i].ID}
		}
	}
	return workers
}

func (s *subject) config() configView {
	config := s.ex.Config()
	view := configView{
		Policy: pluginName(config.Policy), Queue: s.queue, Wait: pluginName(config.Wait),
		Workers: config.Workers, QueueCapacity: config.QueueCapacity, WhenFull: config.WhenFull.String(),
		Stealing: !config.NoStealing, RateLimited: config.RateLimit != nil, DefaultTimeout: config.DefaultTimeout.Seconds(),
	}
	if config.QueueCapacity == executor.Unbounded {
		view.QueueCapacity = -1 // JavaScript would round it
	}
	return view
}

// pluginName is the config name of a built-in plugin, and the type of a plugin
// that has no String method.
func pluginName[P any](plugin P) string {
	if named, ok := any(plugin).(fmt.Stringer); ok {
		return named.String()
	}
	return fmt.Sprintf("%T", plugin)
}

func totalsOf(stats *executor.Stats) totalsView {
	return totalsView{
		BusyWorkers: stats.BusyWorkers, Pending: stats.Pending, Active: stats.Active, Blocked: stats.Blocked, Keys: stats.Keys,
		Submitted: stats.Submitted, Completed: stats.Completed, Failed: stats.Failed, Cancelled: stats.Cancelled,
		TimedOut: stats.TimedOut, Rejected: stats.Rejected, Retries: stats.Retries, Steals: stats.Steals,
	}
}
