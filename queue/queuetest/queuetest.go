// Package queuetest checks task queues. To test a queue's own order, build
// tasks with policytest.Spec.
package queuetest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/heddle/heddle/internal/conformance"
	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/queue"
)

// TestQueue checks that the queues of factory keep the rules of
// [queue.TaskQueue], and returns an error that describes each rule that they
// broke. Which order is best is left to the queue. Run it with the race detector.
func TestQueue(factory queue.Factory) error {
	if factory == nil {
		return errors.New("queuetest: the factory is nil")
	}
	check := func(rule string, run func(queue.Factory) error) conformance.Check {
		return conformance.Check{Rule: rule, Run: func() error { return run(factory) }}
	}
	// Every other check would only repeat a failure of this one.
	if err := conformance.Run("queuetest", check("each call makes a queue of its own", checkFactory)); err != nil {
		return err
	}
	return conformance.Run("queuetest",
		check("a burst comes out whole", checkBurst),
		check("calls may come in any order", checkMixedCalls),
		check("DeleteFunc keeps the order", checkOrderAfterDelete),
		check("a plain task has urgency 0", checkPlainUrgency),
		check("Firm is a promise", checkFirm),
	)
}

func checkFactory(factory queue.Factory) error {
	first, second := newModel(factory, 1), newModel(factory, 2)
	if first.queue == nil || second.queue == nil {
		return errors.New("the factory returned nil")
	}
	first.pushMixed(3)
	second.pushMixed(3)
	if err := errors.Join(first.drain(), second.drain()); err != nil {
		return err
	}
	return conformance.Concurrently(func() error {
		m := newModel(factory, 3)
		m.pushMixed(20)
		return m.drain()
	})
}

func checkBurst(factory queue.Factory) error {
	m := newModel(factory, 1)
	for _, size := range []int{1, 3000, 2, 130} {
		m.pushMixed(size)
		if err := m.drain(); err != nil {
			return err
		}
	}
	return nil
}

func checkMixedCalls(factory queue.Factory) error {
	m := newModel(factory, 1)
	for range 3000 {
		var err error
		switch choice := m.tasks.IntN(40); {
		case choice == 0:
			share := m.tasks.IntN(5)
			err = m.deleteFunc(func(queue.Task) bool { return m.tasks.IntN(4) < share })
		case choice < 23 || len(m.held) == 0:
			m.pushMixed(1)
		default:
			err = m.pop()
		}
		if err != nil {
			return err
		}
	}
	return m.drain()
}

// tries is how often a check repeats before it blames a queue, whose answers
// may depend on the clock or on chance.
const tries = 20

func checkOrderAfterDelete(factory queue.Factory) error {
	gone := func(task queue.Task) bool { return task.Sequence()%3 == 0 }
	order := func(deleting bool) (sequences []uint64, err error) {
		m := newModel(factory, 1)
		m.pushMixed(40)
		if deleting {
			err = m.deleteFunc(gone)
		}
		err = errors.Join(err, m.drain())
		for _, task := range slices.DeleteFunc(m.popped, gone) {
			sequences = append(sequences, task.Sequence())
		}
		return sequences, err
	}
	var want, got []uint64
	for try := range tries {
		without, errWithout := order(false)
		with, errWith := order(true)
		varies := try > 0 && (!slices.Equal(without, want) || !slices.Equal(with, got))
		if err := errors.Join(errWithout, errWith); err != nil || varies || slices.Equal(with, without) {
			return err
		}
		want, got = without, with
	}
	return fmt.Errorf("the other tasks came out as %v, and without it as %v", got, want)
}

func checkPlainUrgency(factory queue.Factory) error {
	var urgency int64
	for try := range tries {
		m := newModel(factory, 1)
		m.push(queue.Task(m.tasks.Plain()))
		first, second := m.queue.Peek().Urgency, m.queue.Peek().Urgency
		if first == 0 || first != second || try > 0 && first != urgency {
			return nil
		}
		urgency = first
	}
	return fmt.Errorf("the urgency was %d just after its Push", urgency)
}

func checkFirm(factory queue.Factory) error {
	for seed := range uint64(200) {
		m := newModel(factory, seed)
		m.pushMixed(1 + m.tasks.IntN(4))
		head := m.queue.Peek()
		promised := []queue.Task{head.Task}
		for range 3 {
			plain := queue.Task(m.tasks.Like(task.Options{}))
			promised = append(promised, plain)
			m.push(plain)
		}
		var twin queue.Task
		if spec := task.View(head.Task).Spec(); spec != nil {
			twin = queue.Task(m.tasks.Like(*spec.Options))
			m.push(twin)
		}
		if err := m.drain(); err != nil {
			return err
		}
		if head.Firm && slices.Index(m.popped, twin) < slices.Index(m.popped, head.Task) {
			return fmt.Errorf("a task with the same options overtook a Firm head of priority %v", head.Task.Priority())
		}
		got := slices.DeleteFunc(m.popped, func(popped queue.Task) bool { return !slices.Contains(promised, popped) })
		if head.Firm && !slices.Equal(got, promised) {
			return fmt.Errorf("plain tasks overtook a Firm head of priority %v, or each other", head.Task.Priority())
		}
	}
	return nil
}
