package executor

import (
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/heddle/heddle/internal/task"
)

// lanesPerCore makes it unlikely that two running goroutines share a lane. With
// more, a stream that many goroutines make together would pass for trickles.
const lanesPerCore = 8

// Plain tasks with a key and those without make runs of their own, so that a
// policy can treat them differently.
const runKinds = 2

func runKind(spec *task.Spec) int { return min(len(spec.Key), 1) }

// lane has what a goroutine writes to as it hands tasks on. One for all would be
// a cache line that every core wants, and would send every run to the same inbox.
type lane struct {
	runs [runKinds]atomic.Pointer[worker] // where plain tasks follow the last placement
	// A task that waits for its key or its next attempt may be counted in on one
	// lane and out on another, so only the sums mean anything.
	held, released atomic.Uint64

	mu       sync.Mutex // taken before the placer's
	samplers samplers
	_        cacheLine
}

type samplers struct {
	fresh, returning [runKinds]sampler
	held, others     sampler
}

func newLanes(inline bool) []lane {
	if inline {
		return make([]lane, 1)
	}
	return make([]lane, lanesPerCore*runtime.GOMAXPROCS(0))
}

// lane returns this goroutine's lane. Go has no goroutine-local storage, but
// stacks differ, and a collision or a move is harmless.
func (e *Executor) lane() *lane {
	var onStack byte
	hash := spread(uintptr(unsafe.Pointer(&onStack))>>11, 32) //nolint:gosec // The address is only hashed.
	return &e.lanes[hash*uint64(len(e.lanes))>>32]
}

// countHeld counts in a task that waits on no worker, and returns the lane.
func (e *Executor) countHeld() *lane {
	setFlag(&e.hasHeld, true)
	l := e.lane()
	l.held.Add(1)
	return l
}

// endStreams makes the next tasks be placed one by one. It waits for the
// placements that are under way.
func (e *Executor) endStreams() {
	for i := range e.lanes {
		l := &e.lanes[i]
		l.mu.Lock()
		l.samplers = samplers{}
		for kind := range l.runs {
			if l.runs[kind].Load() != nil {
				l.runs[kind].Store(nil)
			}
		}
		l.mu.Unlock()
	}
	setFlag(&e.keyRuns, false)
}
