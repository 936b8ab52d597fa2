package executor

import (
	"context"
	"errors"
	"slices"

	"github.com/heddle/heddle/internal/task"
)

// ShutdownAll is [Executor.Shutdown] for executors whose tasks use each other.
// Each refuses outside work at once, but accepts what the running tasks of the
// others submit until all have drained. One with Config.CancelOnShutdown
// cancels its tasks only then. The error joins those of each Shutdown.
func ShutdownAll(ctx context.Context, executors ...*Executor) error {
	errs := []error{checkCall(ctx, false)}
	for _, e := range executors {
		errs = append(errs, e.check())
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	draining := slices.DeleteFunc(slices.Clone(executors), func(e *Executor) bool { return e.config.CancelOnShutdown })
	for _, e := range executors {
		e.peers.Store(&draining)
		e.addLinger(1)
	}
	for _, e := range executors {
		e.beginDrain()
	}
	if isTaskOf(task.Caller(ctx), executors) {
		go drainTogether(context.Background(), executors, draining) //nolint:gosec // With ctx, this would be the task waiting for itself.
		return nil
	}
	drainTogether(ctx, executors, draining)
	for _, e := range executors {
		errs = append(errs, e.Shutdown(ctx))
	}
	return errors.Join(errs...)
}

// drainTogether waits until all of draining are idle at one moment: a round in
// which each was seen idle, and none let a task in.
func drainTogether(ctx context.Context, all, draining []*Executor) {
	entries := func() (sum uint64) {
		for _, e := range draining {
			sum += e.drainEntries.Load()
		}
		return sum
	}
	for settled := false; !settled && ctx.Err() == nil; {
		before := entries()
		for _, e := range draining {
			_ = e.WaitIdle(ctx) // Shutdown reports what is left when ctx ends
		}
		settled = entries() == before
	}
	for _, e := range all {
		e.cancelIfConfigured()
		e.addLinger(-1)
	}
}

// addLinger counts the reasons to go on draining though the executor is idle.
func (e *Executor) addLinger(change int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.lingering += change
	e.checkIdleLocked()
}

// isTaskOf reports whether t, or a task that it descends from, runs on one of
// executors.
func isTaskOf(t *task.Task, executors []*Executor) bool {
	return slices.ContainsFunc(executors, func(e *Executor) bool { return e.ownAncestor(t) != nil })
}
