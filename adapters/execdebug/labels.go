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
	submitter context.Context     // has the submitter's labels
	parent    atomic.Pointer[run] // the submitting task, until this one ends
	// host has the labels that the goroutine gets back. It is nil between attempts.
	host context.Context
}

// makeLabels gives r's context its labels. The submitter's values are gone after
// TaskStarted, but WithLabels copies.
func (r *run) makeLabels(info *executor.Info) {
	r.labels = &labels{submitter: pprof.WithLabels(r.Context, pprof.Labels())}
	parent, _ := r.Context.Value(r.monitor).(*run)
	r.labels.parent.Store(parent)
	r.Context = pprof.WithLabels(r.Context, pprof.Labels("executor", info.Executor, "task", r.name))
}

// label marks the goroutine on which an attempt starts.
func (r *run) label(info *executor.Info) {
	if r.labels != nil {
		r.labels.host = r.hostLabels(info)
		pprof.SetGoroutineLabels(r.Context)
	}
}

// hostLabels returns a context with the labels of the goroutine that runs r.
func (r *run) hostLabels(info *executor.Info) context.Context {
	parent := r.labels.parent.Load()
	switch {
	case info.WorkerID == 0: // CallerRuns, or a goroutine that ends with the task
		return r.labels.submitter
	case info.Posted: // nobody waits for it
		return context.Background()
	case parent == nil: // a caller may take part in its own scope or loop
		return r.labels.submitter
	}
	for ancestor, hops := parent, 0; ancestor != nil && hops < maxAncestors; hops++ {
		switch {
		case ancestor.record != r.record || ancestor.worker.Load() != int64(info.WorkerID):
			ancestor = ancestor.labels.parent.Load()
		case ancestor == parent:
			return r.labels.submitter
		default:
			return ancestor.Context
		}
	}
	return context.Background()
}

// unlabel follows an attempt, on its goroutine. A task that ends between
// attempts does so on any goroutine, and that one is left alone.
func (r *run) unlabel() {
	if r.labels != nil && r.labels.host != nil {
		pprof.SetGoroutineLabels(r.labels.host)
		r.labels.host = nil
	}
}

// forgetParent keeps a chain of tasks from holding all that came before.
func (r *run) forgetParent() {
	if r.labels != nil {
		r.labels.parent.Store(nil)
	}
}
