// Package policytest checks scheduling policies, and has the fakes that their
// own tests need.
package policytest

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"sync/atomic"

	"github.com/heddle/heddle/internal/conformance"
	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/policy"
)

// TestPolicy checks that p keeps the rules of [policy.SchedulingPolicy], and
// returns an error that describes each rule that it broke. It places tasks of
// every kind on executors of many sizes and loads, and from several goroutines if
// p allows that, so run it with -race. Which worker is best is left to p.
func TestPolicy(p policy.SchedulingPolicy) error {
	if p == nil {
		return errors.New("policytest: the policy is nil")
	}
	s := &subject{policy: p}
	check := func(rule string, load func(*conformance.Tasks) int, knowsIdle bool, sizes ...int) conformance.Check {
		return conformance.Check{Rule: rule, Run: func() error { return s.placeMany(load, knowsIdle, sizes...) }}
	}
	idle := func(*conformance.Tasks) int { return 0 }
	busy := func(r *conformance.Tasks) int { return 1 + r.IntN(5) }
	mixed := func(r *conformance.Tasks) int { return r.IntN(3) }
	flooded := func(*conformance.Tasks) int { return math.MaxInt32 }
	return conformance.Run("policytest",
		check("on one worker", mixed, true, 1),
		check("on idle workers", idle, true, 2, 8, 9, 64),
		check("on busy workers", busy, true, 2, 8, 9, 64),
		check("on flooded workers", flooded, true, 2, 9),
		check("when no idle worker is known", mixed, false, 2, 8, 9, 64),
		check("across resizes", mixed, true, 1000, 7, 1, 65, 3, 2),
		conformance.Check{Rule: "when called concurrently", Run: func() error {
			if !s.concurrent.Load() {
				return nil
			}
			return conformance.Concurrently(func() error { return s.placeMany(mixed, true, 2, 9) })
		}},
	)
}

// subject is the policy under test.
type subject struct {
	policy     policy.SchedulingPolicy
	concurrent atomic.Bool // it has said so
}

const tasksForEachSize = 203

func (s *subject) placeMany(load func(*conformance.Tasks) int, knowsIdle bool, sizes ...int) error {
	tasks := conformance.NewTasks(1)
	var usedLate atomic.Bool
	for _, size := range sizes {
		loads := make(Loads, size)
		for range tasksForEachSize {
			for i := range loads {
				loads[i] = load(tasks)
			}
			workers := &lent{loads: loads, knowsIdle: knowsIdle, usedLate: &usedLate}
			task := s.next(tasks)
			placement := s.policy.Place(task, workers)
			workers.returned.Store(true)
			switch {
			case usedLate.Load():
				return errors.New("it used the Workers of a call that had returned")
			case placement.Worker < 0 || placement.Worker >= size:
				return fmt.Errorf("it chose worker index %d of %d, for a task with affinity %d, key %q and flags %#x",
					placement.Worker, size, task.Affinity(), task.Key(), task.Flags())
			case placement.Run < 0 || placement.Run > policy.MaxRun:
				return fmt.Errorf("it asked for a run of %d; that must be from 0 to %d", placement.Run, policy.MaxRun)
			case placement.Concurrent == nil:
			case !reflect.ValueOf(placement.Concurrent).Comparable():
				return fmt.Errorf("its Placement.Concurrent is a %T, which is not comparable; use a pointer", placement.Concurrent)
			case placement.Concurrent == s.policy:
				s.concurrent.Store(true)
			}
		}
	}
	return nil
}

func (s *subject) next(tasks *conformance.Tasks) policy.Task {
	view := tasks.Mixed()
	if s.concurrent.Load() {
		view = task.NewView(view.Task(), 0)
	}
	return policy.Task(view)
}

// lent is the Workers of one call.
type lent struct {
	loads     Loads
	knowsIdle bool
	returned  atomic.Bool
	usedLate  *atomic.Bool
}

func (w *lent) use() Loads {
	if w.returned.Load() {
		w.usedLate.Store(true)
	}
	return w.loads
}

func (w *lent) Len() int           { return w.use().Len() }
func (w *lent) Load(index int) int { return w.use().Load(index) }

func (w *lent) Idle() (index int, ok bool) {
	if index, ok = w.use().Idle(); !w.knowsIdle {
		return -1, false
	}
	return index, ok
}
