package executor

import (
	"context"
	"errors"

	"github.com/heddle/heddle/internal/task"
)

var (
	errIdleFromTask = errors.New("heddle: WaitIdle was called by a task of the same executor, which would wait for itself")
	errCleared      = errors.New("cleared from the queue")
)

// Pending returns how many accepted tasks are not running yet.
func (e *Executor) Pending() int { return e.totals().pending() }

// Idle reports whether no task is pending or running.
func (e *Executor) Idle() bool { return e.totals().idle() }

// WaitIdle returns when no task is pending or running, or with an error when
// ctx ends first. Stats and observers are then final. The executor stays open.
// Given the context of one of its running tasks, it returns an error at once.
func (e *Executor) WaitIdle(ctx context.Context) error {
	if err := errors.Join(e.check(), checkCall(ctx, false)); err != nil {
		return err
	}
	if e.ownAncestor(task.Caller(ctx)) != nil {
		return errIdleFromTask
	}
	// A cancelled task must not wait for a Resume or a token just to be ended.
	if e.paused.Load() || e.config.RateLimit != nil {
		e.sweep()
	}
	e.mu.Lock()
	if e.quiet == nil {
		e.quiet = make(chan struct{})
	}
	quiet := e.quiet
	e.watched.Store(true)
	e.checkIdleLocked()
	e.mu.Unlock()

	task.Sleep(ctx, quiet)
	select {
	case <-quiet:
	default:
		if !e.Idle() {
			return task.Reason(ctx)
		}
	}
	e.endStreams()
	return nil
}

// Clear cancels every accepted task that is not running, and returns how many
// there were. Each posted one is reported to Config.OnError.
func (e *Executor) Clear() int {
	// All are taken before any ends, since an ending can let another start.
	taken := e.takeAll(e.unstarted())
	despiteGoexit(taken, func(t *task.Task) {
		t.Stop(errCleared)
		e.finish(t, skipped(t), new(seat))
	})
	return len(taken)
}

// takeAll takes those of tasks that have not started, and returns them.
func (e *Executor) takeAll(tasks []*task.Task) []*task.Task {
	return compact(tasks, e.take)
}

// despiteGoexit calls do for each of tasks, even if a callback in it calls Goexit.
func despiteGoexit(tasks []*task.Task, do func(*task.Task)) {
	defer func() {
		if len(tasks) > 0 {
			despiteGoexit(tasks, do)
		}
	}()
	for len(tasks) > 0 {
		t := tasks[0]
		tasks = tasks[1:]
		do(t)
	}
}

func (e *Executor) checkIdle() {
	if e.watched.Load() {
		e.mu.Lock()
		e.checkIdleLocked()
		e.mu.Unlock()
	}
}

// checkIdleLocked sums the counts only once every place is idle, so a busy
// executor pays nothing for being watched.
func (e *Executor) checkIdleLocked() {
	if !e.watched.Load() || e.held > 0 || e.passes > 0 || len(e.stays) > 0 || !e.totals().idle() {
		return
	}
	phase := e.phase.Load()
	e.watched.Store(phase != open)
	if e.quiet != nil {
		close(e.quiet)
		e.quiet = nil
	}
	if phase == draining && e.lingering == 0 || phase == aborting {
		e.stop()
	}
}
