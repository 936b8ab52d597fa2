package queuetest_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"go.uber.org/goleak"

	"github.com/heddle/heddle/queue"
	"github.com/heddle/heddle/queue/queuetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// list is a sound queue. The others each change one method.
type list struct{ tasks []queue.Task }

func (q *list) Push(task queue.Task)                  { q.tasks = append(q.tasks, task) }
func (q *list) Peek() queue.Head                      { return queue.Head{Task: q.tasks[0]} }
func (q *list) DeleteFunc(gone func(queue.Task) bool) { q.tasks = slices.DeleteFunc(q.tasks, gone) }

func (q *list) Pop() (task queue.Task) {
	task, q.tasks = q.tasks[0], q.tasks[1:]
	return task
}

type (
	shuffled    struct{ list }
	bounded     struct{ list }
	doubling    struct{ list }
	wrongHead   struct{ list }
	emptyHanded struct{ list }
	deaf        struct{ list }
	forgetful   struct{ list }
	reversing   struct{ list }
	alarmist    struct{ list }
	falselyFirm struct{ shuffled }
	pushy       struct{ falselyFirm }
)

func (q *shuffled) Push(task queue.Task) {
	q.tasks = slices.Insert(q.tasks, rand.IntN(len(q.tasks)+1), task) //nolint:gosec // An order is no secret.
}

func (q *bounded) Push(task queue.Task)        { q.tasks = append(q.tasks[:min(len(q.tasks), 1023)], task) }
func (q *doubling) Push(task queue.Task)       { q.tasks = append(q.tasks, task, task) }
func (q *wrongHead) Peek() queue.Head          { return queue.Head{Task: q.tasks[len(q.tasks)-1]} }
func (*emptyHanded) Pop() queue.Task           { return queue.Task{} }
func (*deaf) DeleteFunc(func(queue.Task) bool) {}
func (q *alarmist) Peek() queue.Head           { return queue.Head{Task: q.tasks[0], Urgency: 2} }
func (q *falselyFirm) Peek() queue.Head        { return queue.Head{Task: q.tasks[0], Firm: true} }

// Push is first in, first out for all but the tasks with a flag.
func (q *pushy) Push(task queue.Task) {
	if task.Flags() == 0 {
		q.tasks = append(q.tasks, task)
	} else {
		q.tasks = slices.Insert(q.tasks, 0, task)
	}
}

func (q *forgetful) DeleteFunc(gone func(queue.Task) bool) {
	for _, task := range q.tasks {
		gone(task)
	}
}

func (q *reversing) DeleteFunc(gone func(queue.Task) bool) {
	q.list.DeleteFunc(gone)
	slices.Reverse(q.tasks)
}

func factoryOf[Q any, P interface {
	*Q
	queue.TaskQueue
}]() queue.TaskQueue {
	return P(new(Q))
}

func TestAnyOrderPasses(t *testing.T) {
	assert.NoError(t, queuetest.TestQueue(factoryOf[list]))
	assert.NoError(t, queuetest.TestQueue(factoryOf[shuffled]))
}

func TestBrokenQueuesFail(t *testing.T) {
	shared := queue.LIFO()()
	for want, factory := range map[string]queue.Factory{
		"factory is nil":                 nil,
		"factory returned nil":           func() queue.TaskQueue { return nil },
		"step must be positive":          queue.Aging(0),
		"a queue of its own":             func() queue.TaskQueue { return shared },
		"a burst comes out whole":        factoryOf[bounded],
		"which was popped":               factoryOf[doubling],
		"Peek showed":                    factoryOf[wrongHead],
		"returned no task":               factoryOf[emptyHanded],
		"did not ask about":              factoryOf[deaf],
		"in any order: its Pop returned": factoryOf[forgetful],
		"keeps the order":                factoryOf[reversing],
		"urgency 0":                      factoryOf[alarmist],
		"overtook a Firm head":           factoryOf[falselyFirm],
		"the same options overtook":      factoryOf[pushy],
	} {
		assert.ErrorContains(t, queuetest.TestQueue(factory), want)
	}
}
