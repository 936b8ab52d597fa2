package executor_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/heddle/heddle/queue"
	"github.com/heddle/heddle/waitstrategy"
)

// brokenQueue is a FIFO with some methods replaced.
type brokenQueue struct {
	queue.TaskQueue
	fault string
	first queue.Task
}

func (q *brokenQueue) Push(task queue.Task) {
	if q.first == (queue.Task{}) {
		q.first = task
	}
	if q.panicIn("Push"); q.fault != "Push drops" || task.Sequence()%3 != 0 {
		q.TaskQueue.Push(task)
	}
}

func (q *brokenQueue) Peek() queue.Head {
	q.panicIn("Peek")
	return q.TaskQueue.Peek()
}

func (q *brokenQueue) Pop() queue.Task {
	switch q.panicIn("Pop"); q.fault {
	case "Pop returns nothing":
		return queue.Task{}
	case "Pop repeats itself":
		return q.first
	}
	return q.TaskQueue.Pop()
}

func (q *brokenQueue) DeleteFunc(gone func(queue.Task) bool) {
	q.panicIn("DeleteFunc")
	q.TaskQueue.DeleteFunc(func(task queue.Task) bool { return q.fault == "DeleteFunc deletes all" || gone(task) })
}

func (q *brokenQueue) panicIn(method string) {
	if q.fault == method+" panics" {
		panic(errBoom)
	}
}

type waitFunc func(misses int) waitstrategy.Step

func (f waitFunc) Next(misses int) waitstrategy.Step { return f(misses) }

type rateFunc func(key string) time.Duration

func (f rateFunc) Take(key string) time.Duration { return f(key) }

func TestGuarantee04NothingSilent_StrategyThatNeverParksStillDoes(t *testing.T) {
	bubble(t, config{Workers: 1, Wait: waitFunc(func(int) waitstrategy.Step { return waitstrategy.StepSpin })}, func(t *testing.T, r *rig) {
		r.run(nothing)
		assert.Positive(t, r.idle().Parks)
	})
}
