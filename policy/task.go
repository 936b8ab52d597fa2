package policy

import (
	"time"

	"github.com/heddle/heddle/internal/task"
)

// Priority is the same type as executor.Priority: an integer from [Lowest] to
// [Highest], where greater is more urgent. Its String method gives the name in
// lower case.
type Priority = task.Priority

// The priorities. Normal is zero.
const (
	Lowest  = task.Lowest
	Low     = task.Low
	Normal  = task.Normal
	High    = task.High
	Highest = task.Highest
)

// Task is the read-only view of a task that plugins see. It is small and
// comparable: pass and store it by value.
//
// A task is plain if it has Normal priority and no deadline, affinity or flags.
// It may have a key.
type Task task.View

// Sequence grows with each task that one plugin is shown, so it gives the
// order of arrival. It may have gaps. It is 0 for a policy that is called
// concurrently.
func (t Task) Sequence() uint64 { return task.View(t).Sequence() }

// Priority returns what executor.WithPriority set, or Normal.
func (t Task) Priority() Priority { return t.spec().Priority }

// Deadline returns what executor.WithDeadline set. A deadline that the task
// inherits from a context does not show here.
func (t Task) Deadline() (deadline time.Time, ok bool) {
	deadline = t.spec().Deadline
	return deadline, !deadline.IsZero()
}

// Affinity returns the worker ID that executor.WithAffinity set, or 0.
func (t Task) Affinity() int { return t.spec().Affinity }

// Key returns what executor.WithKey set, or "".
func (t Task) Key() string { return t.spec().Key }

// Flags returns what executor.WithFlags set, or 0.
func (t Task) Flags() uint32 { return t.spec().Flags }

func (t Task) spec() *task.Spec {
	if spec := task.View(t).Spec(); spec != nil {
		return spec
	}
	return &noOptions
}

// noOptions is never written.
var noOptions = task.Spec{Options: new(task.Options)}
