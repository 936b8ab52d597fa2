package executor

import (
	"container/list"
	"sync"
	"sync/atomic"

	"github.com/heddle/heddle/internal/task"
)

// The two kinds of queued task, as indexes.
const (
	unpinned = iota
	pinned
)

func kindOf(state task.State) int {
	if state.Has(task.Pinned) {
		return pinned
	}
	return unpinned
}

// worker is a queue and a place: the right to run one task. Goroutines hold
// the place in turn. Locks are taken in the order room.mu, mu, inMu,
// and a group's mu before inMu.
type worker struct {
	id int // from 1; 0 is the lobby

	// Read by submitters and thieves, and seldom written.
	retired  atomic.Bool
	lined    atomic.Bool // a line has entries
	hasSlab  atomic.Bool
	pinnedTo atomic.Bool  // it has had a pinned task
	full     atomic.Bool  // a submitter found no room; written under room.mu
	urgency  atomic.Int64 // of the next unpinned task; written under mu
	cover    cover
	_        cacheLine

	// The submitters' side.
	inMu    sync.Mutex
	inbox   []*task.Task
	run     [runKinds]int // plain tasks that may still follow the last placement
	ranLast bool          // the last placement began a run
	slab    task.Slab
	spare   int // room that is known to be there
	in      [2]atomic.Uint64
	// The entries that are not a task's first, counted before and after in.
	moving, moved atomic.Uint64
	_             cacheLine

	// The takers' side.
	mu        sync.Mutex
	batch     []*task.Task // taken from the inbox; from fed on, not in a line yet
	fed       int
	streaming bool // the batch came in runs
	firm      bool // the last head to leave was ordinary, firm and alone
	lines     [2]line
	sequence  uint64
	ownTakes  uint64
	rank      atomic.Int64 // the urgency of the next task of either kind
	stocked   atomic.Bool  // batch or lines have entries
	out       [2]atomic.Uint64
	exempt    atomic.Int64 // queued tasks that take no room
	dead      atomic.Int64 // entries claimed from outside since the last tidy

	// Written by the holder of the place.
	busy    atomic.Bool
	code    atomic.Uintptr // the function that it started last
	name    atomic.Pointer[string]
	turn    uint // counts the tasks that it has looked for
	watchAt uint // the turn at which it next checks on another worker
	yieldIn int  // the tasks to run before it lets a submitter have the core
	untimed uint32
	stride  atomic.Uint32 // it times one in this many of the tasks that have no History
	hand    hand
	victim  *worker
	suspect suspect

	// Counts.
	direct                          atomic.Uint64 // tasks that were never queued
	ended                           [task.Rejected - task.Completed + 1]atomic.Uint64
	retries, steals, wakeUps, parks atomic.Uint64
	lastID                          atomic.Uint64
	times                           atomic.Pointer[timings]

	forks forks

	// Under Executor.mu.
	held    bool
	sleeper bool      // a goroutine waits on wake
	wake    chan bool // false tells it to exit
	offer   *stay     // the waiting task that holds the place
	wishes  wishes    // pinned tasks that some task waits for

	// Under room.mu: the blocked submitters of tasks that are pinned here.
	tickets list.List
	_       cacheLine
}

func (w *worker) index() int { return w.id - 1 }

func (w *worker) endings(status task.Status) *atomic.Uint64 { return &w.ended[status-task.Completed] }

// queuedOf reads out before in, so it may say too many but never too few.
func (w *worker) queuedOf(kind int) int {
	out := w.out[kind].Load()
	return int(w.in[kind].Load() - out) //nolint:gosec // A count of tasks in memory.
}

func (w *worker) queued() int { return w.queuedOf(unpinned) + w.queuedOf(pinned) }

// hasPinned leaves the submitters' cache line alone where nothing is ever pinned.
func (w *worker) hasPinned() bool { return w.pinnedTo.Load() && w.queuedOf(pinned) > 0 }

// occupancy is how much of the queue's capacity is in use.
func (w *worker) occupancy() int { return max(0, w.queued()-int(w.exempt.Load())) }

// reenter calls count for a task that has been counted elsewhere before.
func (w *worker) reenter(count func()) {
	w.moving.Add(1)
	count()
	w.moved.Add(1)
}

func (w *worker) departures() uint64 { return w.out[unpinned].Load() + w.out[pinned].Load() }

func (w *worker) shows(code uintptr, name *string) bool {
	return w.code.Load() == code && w.name.Load() == name && w.busy.Load()
}

// show publishes what w is about to run. A stream of one function writes nothing.
func (w *worker) show(code uintptr, name *string) {
	if w.code.Load() != code {
		w.code.Store(code)
	}
	if w.name.Load() != name {
		w.name.Store(name)
	}
	setFlag(&w.busy, true)
}

func (w *worker) runningLabel() string {
	if name := w.name.Load(); name != nil {
		return *name
	}
	return label("", w.code.Load())
}

// setFlag writes only a change, because others read the flag's cache line.
func setFlag(flag *atomic.Bool, value bool) {
	if flag.Load() != value {
		flag.Store(value)
	}
}
