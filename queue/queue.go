// Package queue decides the order of the tasks that wait for one worker.
//
// The queues here are ordinary plugins. To write another, implement
// [TaskQueue] and check it with package queuetest.
package queue

import "github.com/heddle/heddle/policy"

// Task is the read-only view of a task that plugins see. [policy.Task] has its
// methods: Sequence, Priority, Deadline, Affinity, Key and Flags.
type Task = policy.Task

// Factory makes an empty queue. An executor calls it when a worker first needs
// one, possibly from several goroutines at once. A worker has one queue for
// its pinned tasks and one for the others.
type Factory func() TaskQueue

// TaskQueue orders tasks. Submitters and workers call it one at a time, under
// the worker's lock. No method may block or call the executor.
//
// The executor enforces the capacity, and keeps its own record of the tasks.
// If a queue panics or loses a task, the executor reports that and moves the
// tasks to a [Heap].
type TaskQueue interface {
	// Push adds a task. Tasks arrive in the order of their Sequence.
	Push(task Task)
	// Peek describes the task that Pop would return. It is called only while
	// the queue has tasks.
	Peek() Head
	// Pop removes and returns the next task. It is called only while the
	// queue has tasks.
	Pop() Task
	// DeleteFunc removes every task for which gone returns true, and keeps
	// the order of the others. These are tasks that were cancelled, or that a
	// waiter has run. It must call gone exactly once for each task, and may be
	// called while the queue is empty.
	DeleteFunc(gone func(Task) bool)
}

// Head describes the next task of a queue.
type Head struct {
	// Task is what Pop would return.
	Task Task
	// Urgency compares the heads of different queues: a worker that comes
	// free takes a greater one ahead of its own. A plain task starts at 0.
	Urgency int64
	// Firm promises that plain tasks pushed from now on would come after this
	// one, in their order of arrival, and that a task with the options of this
	// one would come after it too. The executor may then push such tasks later
	// or run them without a push, which is much faster. It does so too for a
	// worker whose queue it has not had to make yet.
	//
	// The promise holds whatever the tasks' keys and affinities. False is always
	// correct, and a queue that orders by either, or by time, must say so.
	Firm bool
}
