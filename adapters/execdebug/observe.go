package execdebug

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/heddle/heddle/executor"
)

var _ executor.RetryObserver = (*Monitor)(nil)

// run is a task that has started and not ended. It is also the context that
// leads the observer back to it, which saves a table and an allocation.
type run struct {
	context.Context
	monitor   *Monitor
	record    *record
	id        uint64
	name, key string
	shard     *shard
	labels    *labels // nil without ProfileLabels

	// worker is 0 for a task that is on none, and between attempts.
	worker atomic.Int64

	// Under the shard's lock.
	older, newer *run
	since        time.Time // the start of the attempt, or of the wait for the next
	attempt      int
	retrying     bool
	warned       bool
}

// Value answers to the monitor as a key, so that two monitors do not collide.
func (r *run) Value(key any) any {
	if key == any(r.monitor) {
		return r
	}
	return r.Context.Value(key)
}

// runOf returns the run of the task that info describes. The context of a task
// that never started has its submitter's run, or none.
func (m *Monitor) runOf(ctx context.Context, info *executor.Info) *run {
	if r, ok := ctx.Value(m).(*run); ok && r.id == info.TaskID && r.record.name == info.Executor && !info.StartedAt.IsZero() {
		return r
	}
	return nil
}

// TaskStarted implements [executor.Observer].
func (m *Monitor) TaskStarted(ctx context.Context, info executor.Info) context.Context {
	record := m.recordOf(info.Executor)
	r := &run{
		Context: ctx, monitor: m, record: record, shard: record.shardOf(info.WorkerID),
		id: info.TaskID, name: info.Label(), key: info.Key, since: info.StartedAt, attempt: 1,
	}
	r.worker.Store(int64(info.WorkerID))
	if m.settings.profileLabels {
		r.makeLabels(&info)
		r.label(&info)
	}
	r.shard.add(r, info.StartedAt.Sub(info.SubmittedAt))
	record.sampler.wake()
	return r
}

// AttemptFailed implements [executor.RetryObserver].
func (m *Monitor) AttemptFailed(ctx context.Context, info executor.Info) {
	if r := m.runOf(ctx, &info); r != nil {
		r.unlabel()
		r.record.warn(r.shard.suspend(r, info.Attempt, info.FinishedAt, m.settings.stallThreshold))
		r.record.failures.add(&info, true)
	}
}

// AttemptStarted implements [executor.RetryObserver].
func (m *Monitor) AttemptStarted(ctx context.Context, info executor.Info) {
	if r := m.runOf(ctx, &info); r != nil {
		r.label(&info)
		r.shard.resume(r, info.WorkerID, info.StartedAt)
	}
}

// TaskEnded implements [executor.Observer].
func (m *Monitor) TaskEnded(ctx context.Context, info executor.Info) {
	var record *record
	if r := m.runOf(ctx, &info); r != nil {
		record = r.record
		r.unlabel()
		r.forgetParent()
		record.warn(r.shard.remove(r, info.Status, info.FinishedAt, m.settings.stallThreshold))
	} else {
		record = m.recordOf(info.Executor)
		record.shardOf(0).countUnrun(info.Status)
	}
	record.sampler.wake()
	if isFailure(info.Status) {
		record.failures.add(&info, false)
	}
}
