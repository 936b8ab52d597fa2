package task

import (
	"sync"
	"sync/atomic"
)

// Extra is the part of a task that is made when it is first needed.
type Extra struct {
	history *History // nil unless the task had it before it was accepted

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
	onYield  func()
	wanted   chan struct{}
	expiring bool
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
