package executor

import (
	"context"
	"time"

	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/result"
)

// Info describes a task at one moment.
type Info struct {
	// Options are the task's, so Info has Name, Priority, Flags and the rest.
	Options

	// Executor is the executor's name.
	Executor string
	// TaskID is unique within the executor, and never 0. IDs are not ordered.
	TaskID uint64
	// WorkerID, from 1, is the worker that started the task. It is 0 for a
	// task that never ran, or that runs past the limit of Workers.
	WorkerID int
	// WorkerIndex is WorkerID - 1.
	WorkerIndex int
	// Attempt counts from 1, and is 0 for a task that never ran.
	Attempt int
	// Posted is true if no future or scope receives the task's error.
	Posted bool
	// Scope is the context of the scope that the task belongs to, or nil.
	Scope context.Context

	// Status and Err are the task's status and, once that is final, its error.
	Status result.Status
	Err    error
	// The times are zero until they happen. Observers always get them. Without
	// observers, only a handle or a task with a timeout is sure to have them.
	SubmittedAt, StartedAt, FinishedAt time.Time

	code uintptr
}

// Label returns the task's Name, or else the name of its function. In an Info
// from [Current], the function is known only if the executor has observers.
func (i *Info) Label() string { return label(i.Name, i.code) }

// Current describes the task that ctx was derived from. It reports false
// outside a task. A context that outlives its task still describes that task.
func Current(ctx context.Context) (Info, bool) {
	if ctx == nil {
		return Info{}, false
	}
	t := task.Of(ctx)
	if t == nil {
		return Info{}, false
	}
	return hostOf(t).describe(t), true
}

func (e *Executor) describe(t *task.Task) Info {
	state := t.Load()
	info := Info{
		Options:  Options(t.Resolved()),
		Executor: e.config.Name,
		TaskID:   e.idOf(t),
		WorkerID: state.Worker(),
		Attempt:  1,
		Posted:   state.Has(task.Posted),
		Status:   result.Status(state.Status()),
		Err:      t.Result(),
	}
	if whole, isAttempt := t.Body.(*task.Task); isAttempt {
		info.Retry = whole.Retry
	}
	if state.Has(task.Taken) {
		info.WorkerID, info.Attempt = 0, 0
	}
	if history, clock := t.History(), &e.host.Clock; history != nil {
		info.Attempt, info.code = int(history.Attempt.Load()), history.Code
		info.SubmittedAt = clock.Time(history.Submitted.Load())
		info.StartedAt = clock.Time(history.Started.Load())
		info.FinishedAt = clock.Time(history.Finished.Load())
	}
	if state.Has(task.Member) && groupOf(t).kind == scopeGroup {
		info.Scope = t.Parent()
	}
	info.WorkerIndex = info.WorkerID - 1
	info.Detached = info.Detached || info.Posted
	return info
}

// idOf assigns IDs on demand, each worker from a series of its own, so that
// tasks share no counter.
func (e *Executor) idOf(t *task.Task) uint64 {
	id := &t.Extra().ID
	if id.Load() == 0 {
		w := e.workerOf(t.Load())
		id.CompareAndSwap(0, (w.lastID.Add(1)-1)*(MaxWorkers+1)+uint64(w.id)+1) //nolint:gosec // Worker IDs are not negative.
	}
	return id.Load()
}
