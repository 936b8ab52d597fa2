package queue_test

import (
	"fmt"
	"slices"

	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/policy/policytest"
	"github.com/heddle/heddle/queue"
	"github.com/heddle/heddle/queue/queuetest"
)

func ExampleHeap() {
	q := queue.Heap()()
	for _, priority := range []policy.Priority{policy.Low, policy.High, policy.Normal} {
		q.Push(policytest.Spec{Priority: priority}.Task())
	}
	fmt.Println(q.Pop().Priority(), q.Pop().Priority(), q.Pop().Priority())
	// Output: high normal low
}

// smallestFirst reads a task's flags as its size.
type smallestFirst struct{ tasks []queue.Task }

func (q *smallestFirst) Push(task queue.Task) {
	at := slices.IndexFunc(q.tasks, func(other queue.Task) bool { return other.Flags() > task.Flags() })
	if at < 0 {
		at = len(q.tasks)
	}
	q.tasks = slices.Insert(q.tasks, at, task)
}

func (q *smallestFirst) Peek() queue.Head {
	return queue.Head{Task: q.tasks[0], Urgency: -int64(q.tasks[0].Flags())}
}

func (q *smallestFirst) Pop() queue.Task {
	task := q.tasks[0]
	q.tasks = slices.Delete(q.tasks, 0, 1)
	return task
}

func (q *smallestFirst) DeleteFunc(gone func(queue.Task) bool) {
	q.tasks = slices.DeleteFunc(q.tasks, gone)
}

func ExampleTaskQueue() {
	factory := func() queue.TaskQueue { return new(smallestFirst) }
	fmt.Println(queuetest.TestQueue(factory))
	// Output: <nil>
}
