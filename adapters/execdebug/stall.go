package execdebug

import "time"

// isStalled needs the lock of r's shard.
func (r *run) isStalled(now time.Time, threshold time.Duration) bool {
	return threshold > 0 && !r.retrying && now.Sub(r.since) >= threshold
}

// dueWarning returns r once for each attempt that stalls, and otherwise nil. It
// needs the lock of r's shard.
func (r *run) dueWarning(now time.Time, threshold time.Duration) *taskView {
	if r.warned || !r.isStalled(now, threshold) {
		return nil
	}
	r.warned = true
	view := r.view(now, threshold)
	return &view
}

// warn logs task, unless that is nil.
func (r *record) warn(task *taskView) {
	if task == nil {
		return
	}
	r.settings.log("task has run past the stall threshold",
		"executor", r.name, "task", task.Name, "task_id", task.ID, "key", task.Key, "worker", task.Worker,
		"attempt", task.Attempt, "age", task.age, "threshold", r.settings.stallThreshold)
}
