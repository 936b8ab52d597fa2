package task

import "sync/atomic"

// Status is a step of the life cycle. Package result documents the values.
type Status uint8

// The statuses. Completed and those after it are final.
const (
	Created Status = iota
	Queued
	Running
	Completed
	Failed
	Cancelled
	TimedOut
	Rejected
)

// State packs a task's status, flags and worker into one word, so that one
// compare-and-swap claims a task and says where it runs.
type State uint64

// The flags of a State.
const (
	// Posted: nobody waits for the result, so failures go to OnError.
	Posted State = 1 << (iota + statusBits)
	// Member: the parent is a group that counts this task.
	Member
	// Node: the record is the context of a group.
	Node
	// Limited: a timeout, a deadline or a further context applies.
	Limited
	// Pinned: only its own worker may run it.
	Pinned
	// Held: accepted, but waiting for its key or its next attempt.
	Held
	// Exempt: it was accepted before it came to its queue, and takes no room.
	Exempt
	// Taken: claimed by someone who will end it unrun.
	Taken
	// Wanted: a task waits for it, so it may use a waiter's place.
	Wanted
	// Needed: that waiter is, or descends from, a task of the same executor, so
	// a pause does not hold it.
	Needed
	// Inlined: it runs on the stack of the task that waits for it.
	Inlined
	// Lending: a task runs in its place, on its stack.
	Lending
	// Away: its executor keeps a record of which place it holds.
	Away
	// Belled: a goroutine waits for it on a bell of its executor.
	Belled
	// Yielded: it, or work that it waits for, has given up its place.
	Yielded

	foreignContext // cancellation comes from values, not from parent
	stopped        // Stop was called
	signalled      // a real cancellable context exists
	watched        // the ending must be announced through Extra
)

const (
	statusBits  = 3
	statusMask  = 1<<statusBits - 1
	depthShift  = 22
	depthMask   = 1<<(workerShift-depthShift) - 1
	workerShift = 32
)

// Status returns the step of the life cycle.
func (s State) Status() Status { return Status(s & statusMask) }

// Ended reports whether the status is final.
func (s State) Ended() bool { return s.Status() >= Completed }

// Has reports whether any of flags is set.
func (s State) Has(flags State) bool { return s&flags != 0 }

// Unclaimed reports whether the task is accepted and nobody has claimed it.
func (s State) Unclaimed() bool { return s&(statusMask|Taken) == State(Queued) }

// Ready reports whether the task may be claimed and run.
func (s State) Ready() bool { return s&(statusMask|Taken|Held) == State(Queued) }

// Worker returns the ID of the worker that queues the task, or that started
// it. It is 0 for none.
func (s State) Worker() int { return int(s >> workerShift) }

// At returns s with another status and worker.
func (s State) At(status Status, worker int) State {
	return s&(1<<workerShift-1)&^statusMask | State(status) | State(uint32(worker))<<workerShift //nolint:gosec // Worker IDs are small and not negative.
}

// depth counts ancestors, and wraps around.
func (s State) depth() State { return s >> depthShift & depthMask }

// Deep is true of an inlined task about once in a thousand levels of nesting.
// Its children go to a fresh stack, so that no depth overflows one.
func (s State) Deep() bool { return s.Has(Inlined) && s.depth() >= depthMask-maxHops }

// Load returns t's state.
func (t *Task) Load() State { return State(atomic.LoadUint64(&t.state)) }

// Swap changes the state if it is still from.
func (t *Task) Swap(from, to State) bool {
	return atomic.CompareAndSwapUint64(&t.state, uint64(from), uint64(to))
}

// Set sets flags and returns the state before.
func (t *Task) Set(flags State) State { return State(atomic.OrUint64(&t.state, uint64(flags))) }

// Init sets the state of a task that no other goroutine can see yet, which
// saves a locked instruction.
func (t *Task) Init(s State) { t.state = uint64(s) }

// Clear clears flags and returns the state before.
func (t *Task) Clear(flags State) State { return State(atomic.AndUint64(&t.state, ^uint64(flags))) }

// Move sets the status, the worker and flags of a task that the caller has
// claimed, and clears the flags of its last position. It returns the new state.
func (t *Task) Move(status Status, worker int, flags State) State {
	for {
		from := t.Load()
		to := from.At(status, worker)&^(Held|Taken|Pinned|Exempt|Inlined|Away) | flags
		if t.Swap(from, to) {
			return to
		}
	}
}
