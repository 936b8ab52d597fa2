// Package policytest checks scheduling policies, and has the fakes that their
// own tests need.
package policytest

import (
	"errors"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/heddle/heddle/internal/conformance"
	"github.com/heddle/heddle/policy"
)

// TestPolicy checks that p keeps the rules of [policy.SchedulingPolicy], and
// returns an error that describes each rule that it broke. It places tasks of
// every kind on executors of many sizes and loads. Which worker is best is left
// to p.
func TestPolicy(p policy.SchedulingPolicy) error {
	if p == nil {
		return errors.New("policytest: the policy is nil")
	}
	check := func(rule string, load func(*conformance.Tasks) int, knowsIdle bool, sizes ...int) conformance.Check {
		return conformance.Check{Rule: rule, Run: func() error { return placeMany(p, load, knowsIdle, sizes) }}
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
	)
}

const tasksForEachSize = 203

func placeMany(p policy.SchedulingPolicy, load func(*conformance.Tasks) int, knowsIdle bool, sizes []int) error {
	tasks := conformance.NewTasks(1)
	var usedLate atomic.Bool
	for _, size := range sizes {
		loads := make(Loads, size)
		for range tasksForEachSize {
			for i := range loads {
				loads[i] = load(tasks)
			}
			workers := &lent{loads: loads, knowsIdle: knowsIdle, usedLate: &usedLate}
			task := policy.Task(tasks.Mixed())
			placement := p.Place(task, workers)
			workers.returned.Store(true)
			switch {
			case usedLate.Load():
				return errors.New("it used the Workers of a call that had returned")
			case placement.Worker < 0 || placement.Worker >= size:
				return fmt.Errorf("it chose worker index %d of %d, for a task with affinity %d, key %q and flags %#x",
					placement.Worker, size, task.Affinity(), task.Key(), task.Flags())
			case placement.Run < 0 || placement.Run > policy.MaxRun:
				return fmt.Errorf("it asked for a run of %d; that must be from 0 to %d", placement.Run, policy.MaxRun)
			}
		}
	}
	return nil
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
