package executor

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/result"
)

// Handle is a future that also identifies, times and cancels its task.
// [Start] returns one. Any number of goroutines may use it.
type Handle[T any] task.Cell[T]

// Start is [Submit] for a task that may need to be cancelled or timed.
func Start[T any](ctx context.Context, ex *Executor, fn func(context.Context) (T, error), opts ...Option) *Handle[T] {
	cell := task.NewCell(fn)
	cell.Task().KeepHistory(1)
	if ex.check() == nil {
		setFlag(&ex.mortal, true)
	}
	submitCell(ctx, ex, cell, opts)
	return (*Handle[T])(cell)
}

var errHandleCancelled = errors.New("Handle.Cancel was called")

func (h *Handle[T]) task() *task.Task { return (*task.Cell[T])(h).Task() }

// Future returns the task's future.
func (h *Handle[T]) Future() *result.Future[T] { return (*result.Future[T])(h) }

// Get waits for the result, as [result.Future.Get] does.
func (h *Handle[T]) Get(ctx context.Context) (T, error) { return h.Future().Get(ctx) }

// Done returns a channel that is closed when the task has ended.
func (h *Handle[T]) Done() <-chan struct{} { return h.Future().Done() }

// Status returns the status of the task.
func (h *Handle[T]) Status() result.Status { return h.Future().Status() }

// ID returns the task's Info.TaskID, or 0 if Start had no executor.
func (h *Handle[T]) ID() uint64 {
	if t := h.task(); t.Spec != nil {
		return hostOf(t).idOf(t)
	}
	return 0
}

// Cancel ends a queued task at once, and ends the context of a running one. It
// does nothing to a task that has ended.
func (h *Handle[T]) Cancel() {
	if t := h.task(); !t.Load().Ended() {
		t.Stop(errHandleCancelled)
		t.Notice()
	}
}

// SubmittedAt returns when Start was called.
func (h *Handle[T]) SubmittedAt() time.Time { return timeOf(h.task(), &h.task().History().Submitted) }

// StartedAt returns when the function was first called, or the zero time.
func (h *Handle[T]) StartedAt() time.Time { return timeOf(h.task(), &h.task().History().Started) }

// FinishedAt returns when the task ended, or the zero time.
func (h *Handle[T]) FinishedAt() time.Time { return timeOf(h.task(), &h.task().History().Finished) }

// Duration returns how long the task ran, or has run so far.
func (h *Handle[T]) Duration() time.Duration { return durationOf(h.task(), h.task().History()) }

// timeOf reads t's host only after a reading, which is stored after it.
func timeOf(t *task.Task, stamp *atomic.Int64) time.Time {
	if reading := stamp.Load(); reading != 0 {
		return t.Host.Clock.Time(reading)
	}
	return time.Time{}
}

func durationOf(t *task.Task, history *task.History) time.Duration {
	started := history.Started.Load()
	if started == 0 {
		return 0
	}
	end := history.Finished.Load()
	if end == 0 {
		end = t.Host.Clock.Now()
	}
	return time.Duration(end - started)
}
