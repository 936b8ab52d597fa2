package queuetest

import (
	"fmt"

	"github.com/heddle/heddle/internal/conformance"
	"github.com/heddle/heddle/queue"
)

// model drives a queue as an executor does, and knows what it must hold.
type model struct {
	queue  queue.TaskQueue
	tasks  *conformance.Tasks
	held   map[queue.Task]bool
	popped []queue.Task
}

func newModel(factory queue.Factory, seed uint64) *model {
	return &model{queue: factory(), tasks: conformance.NewTasks(seed), held: make(map[queue.Task]bool)}
}

func (m *model) push(task queue.Task) {
	m.queue.Push(task)
	m.held[task] = true
}

func (m *model) pushMixed(count int) {
	for range count {
		m.push(queue.Task(m.tasks.Mixed()))
	}
}

func (m *model) pop() error {
	head := m.queue.Peek()
	task := m.queue.Pop()
	switch {
	case task == queue.Task{}:
		return fmt.Errorf("its Pop returned no task, with %d still to come", len(m.held))
	case !m.held[task]:
		return fmt.Errorf("its Pop returned task %d, which was popped, deleted or never pushed there", task.Sequence())
	case head.Task != task:
		return fmt.Errorf("its Peek showed task %d, and Pop returned task %d", head.Task.Sequence(), task.Sequence())
	}
	delete(m.held, task)
	m.popped = append(m.popped, task)
	return nil
}

func (m *model) drain() error {
	for len(m.held) > 0 {
		if err := m.pop(); err != nil {
			return err
		}
	}
	return m.deleteFunc(func(queue.Task) bool { return false })
}

func (m *model) deleteFunc(gone func(queue.Task) bool) (err error) {
	unasked := m.held
	m.held = make(map[queue.Task]bool)
	m.queue.DeleteFunc(func(task queue.Task) bool {
		if !unasked[task] {
			err = fmt.Errorf("DeleteFunc asked about task %d twice, or after it had left, or though it was never pushed there", task.Sequence())
			return false
		}
		delete(unasked, task)
		if gone(task) {
			return true
		}
		m.held[task] = true
		return false
	})
	if err == nil && len(unasked) > 0 {
		err = fmt.Errorf("DeleteFunc did not ask about %d of the tasks", len(unasked))
	}
	return err
}
