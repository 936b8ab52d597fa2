package policytest

import (
	"slices"
	"time"

	"github.com/heddle/heddle/internal/conformance"
	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/policy"
)

// Spec is what a plugin can see of a task. The zero Spec is a plain task.
type Spec struct {
	Sequence uint64
	Priority policy.Priority
	Deadline time.Time
	Affinity int
	Key      string
	Flags    uint32
}

// Task returns a view of a new task, which equals no other view.
func (s Spec) Task() policy.Task {
	return policy.Task(conformance.View(s.Sequence, task.Options{
		Priority: s.Priority, Deadline: s.Deadline, Affinity: s.Affinity, Key: s.Key, Flags: s.Flags,
	}))
}

// Loads is a [policy.Workers] with one worker for each load.
type Loads []int

// Len returns the number of workers.
func (l Loads) Len() int { return len(l) }

// Load returns the load at index.
func (l Loads) Load(index int) int { return l[index] }

// Idle returns the first worker whose load is zero.
func (l Loads) Idle() (index int, ok bool) {
	index = slices.Index(l, 0)
	return index, index >= 0
}
