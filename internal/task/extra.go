package task

import (
	"context"
	"sync"
	"sync/atomic"
)

// Extra is the part of a task that is made when it is first needed.
type Extra struct {
	// Spec is fixed before the task is shared. It is nil for a plain task.
	Spec *Spec
	// ID is assigned when it is first asked for.
	ID atomic.Uint64
	// Overdraft belongs to package executor, and is made when first needed.
	Overdraft atomic.Pointer[Overdraft]

	signal atomic.Pointer[signal]

	// err is written before the final status, and read after it.
	err error

	mu      sync.Mutex
	cause   error         // given to Stop
	done    chan struct{} // closed at the end
	yielded chan struct{} // closed when Yielded is set
	links   *links
}

// Overdraft is a task's standing as a submitter into full queues.
type Overdraft struct {
	// Blocks counts the times that it has blocked.
	Blocks atomic.Int64
	// Stalls counts the waits in a row that saw no progress.
	Stalls atomic.Int64
	// Credit is how many submissions may go past the capacity at once, for as
	// long as progress stays at Mark.
	Credit atomic.Int64
	Mark   atomic.Uint64
}

// links are the rarest fields of a task, under Extra.mu.
type links struct {
	atEnd    []func()
	awaited  []*Task
	inline   *Task
	wanted   chan struct{}
	expiring bool
}

// Spec is what a task has because it has options or is timed.
type Spec struct {
	Options

	// Readings of Clock, zero until they happen.
	Submitted, Started, Finished atomic.Int64
	// Clock is the clock of the executor.
	Clock *Clock
	// Code is the address of the user's function.
	Code uintptr
	// Weight is how many tasks this one's times stand for.
	Weight uint32
	// Attempt counts the runs so far.
	Attempt atomic.Int32
	// Sequence is the task's position among the placements of its executor.
	Sequence atomic.Uint64
	// Entry is the sequence of the task's entry in its worker's queue. A task
	// that is queued again leaves a stale one behind.
	Entry atomic.Uint64
	// LastErr is the error of the latest attempt. It belongs to the claimant.
	LastErr error
	// Observed is the submitter's values under those that observers added.
	// It is set before the function runs.
	Observed context.Context
}

// Specify gives t, which is not accepted yet, an empty Spec. It returns nil if
// somebody has given t an Extra first.
func (t *Task) Specify() *Spec {
	both := new(struct {
		Extra
		spec Spec
	})
	both.Spec = &both.spec
	if !t.extra.CompareAndSwap(nil, &both.Extra) {
		return nil
	}
	return both.Spec
}

// Spec returns t's Spec, or nil.
func (t *Task) Spec() *Spec {
	if x := t.extra.Load(); x != nil {
		return x.Spec
	}
	return nil
}

// Extra returns t's Extra, which it makes if need be.
func (t *Task) Extra() *Extra {
	if x := t.extra.Load(); x != nil {
		return x
	}
	t.extra.CompareAndSwap(nil, new(Extra))
	return t.extra.Load()
}

func (x *Extra) linked() *links {
	if x.links == nil {
		x.links = new(links)
	}
	return x.links
}
