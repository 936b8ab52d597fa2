// Package policy decides which worker gets each task.
//
// The policies here are ordinary plugins. To write another, implement
// [SchedulingPolicy] and check it with package policytest.
package policy

// SchedulingPolicy chooses a worker for each task.
type SchedulingPolicy interface {
	// Place is called by submitters, one at a time, under a lock of the
	// executor, unless it has set [Placement.Concurrent]. It must not block,
	// call the executor, or keep workers.
	//
	// If the chosen queue is full, an unpinned task goes to one with room.
	// If Place panics or returns nonsense, the executor reports that and
	// places the task by the default policy.
	Place(task Task, workers Workers) Placement
}

// Workers is a policy's view of an executor. Indexes start at 0. Loads can change
// at any moment, and concurrent calls may read them.
type Workers interface {
	// Len returns the number of workers, which is at least 1. It changes when
	// the executor is resized.
	Len() int
	// Load returns a worker's queued tasks, plus one if it is running one.
	Load(index int) int
	// Idle returns a worker whose load is zero, if one is known. It costs
	// far less than reading every load.
	Idle() (index int, ok bool)
}

// MaxRun is the longest run that a Placement may ask for.
const MaxRun = 32

// Placement is a policy's answer.
type Placement struct {
	// Worker is the index of the chosen worker.
	Worker int
	// Pinned keeps every other worker from running the task.
	Pinned bool
	// Run, from 0 to MaxRun, lets this answer stand for that many plain tasks
	// in a row, which is much faster than asking for each. The executor does
	// so only after it has seen a stream of them, with stealing on, and never for
	// a pinned placement. An answer for a task with a key stands for tasks with
	// any key, and one for a task with none for tasks with none.
	Run int32 // so small that a Placement stays in registers
	// Concurrent is the policy itself, if that may be called by several
	// submitters at once. From then on no lock is common to them all, and
	// Task.Sequence is 0. It must equal the executor's policy by ==, so use a
	// pointer. Nil is always correct.
	//
	// If it is another policy, the executor ignores it, and Run too. So a policy
	// that hands on a built-in one's answer keeps its lock, and sees every task.
	Concurrent SchedulingPolicy
}
