package execdebug

import (
	"context"
	"runtime/pprof"
	"sync/atomic"

	"github.com/heddle/heddle/executor"
)

// A task may run on the goroutine of whoever waits for it, which must get its
// own labels back. Go has no way to read a goroutine's labels, so they are
// inferred from who submitted the task and where it runs.

// maxAncestors bounds the search for a waiter, so that deep nesting stays linear.
const maxAncestors = 64

type labels struct {
	// before has what the goroutine gets back, and is nil once it has.
	before context.Context
	// parent is the submitting task, while this one runs on its first goroutine.
	parent atomic.Pointer[run]
}

// label sets the labels of r's context and of this goroutine.
func (r *run) label(info *executor.Info) {
	parent, _ := r.Context.Value(r.monitor).(*run)
	r.labels = &labels{before: r.hostLabels(parent, info)}
	r.labels.parent.Store(parent)
	r.Context = pprof.WithLabels(r.Context, pprof.Labels("executor", info.Executor, "task", r.name))
	pprof.SetGoroutineLabels(r.Context)
}

// hostLabels returns a context with the labels of the goroutine that starts r.
func (r *run) hostLabels(parent *run, info *executor.Info) context.Context {
	// The submitter's values are gone after TaskStarted, but WithLabels copies.
	submitter := func() context.Context { return pprof.WithLabels(r.Context, pprof.Labels()) }
	switch {
	case info.WorkerID == 0: // CallerRuns, or a goroutine that ends with the task
		return submitter()
	case info.Posted: // nobody waits for it
		return context.Background()
	case parent == nil: // a caller may take part in its own scope or loop
		return submitter()
	}
	ancestor := parent
	for range maxAncestors {
		if ancestor.record == r.record && ancestor.worker.Load() == int64(info.WorkerID) {
			if ancestor == parent {
				return submitter()
			}
			return ancestor.Context
		}
		if ancestor = ancestor.labels.parent.Load(); ancestor == nil {
			break
		}
	}
	return context.Background()
}

// unlabel acts only on its first call, which comes on the goroutine that was
// labelled. After a failed attempt, the task may end on any other.
func (r *run) unlabel() {
	if l := r.labels; l != nil && l.before != nil {
		pprof.SetGoroutineLabels(l.before)
		l.before = nil
		l.parent.Store(nil)
	}
}
