// Package result describes how tasks end: their statuses, futures and errors.
package result

import (
	"fmt"

	"github.com/heddle/heddle/internal/task"
)

// Status is a step in the life of a task. Every task reaches exactly one of
// the five final statuses.
type Status uint8

// The statuses.
const (
	// Created: built, and not accepted yet.
	Created = Status(task.Created)
	// Queued: accepted, and waiting for its turn.
	Queued = Status(task.Queued)
	// Running: its function has been called.
	Running = Status(task.Running)
	// Completed: the function returned nil in time.
	Completed = Status(task.Completed)
	// Failed: the function panicked, or returned an error of its own.
	Failed = Status(task.Failed)
	// Cancelled: cancelled before or during the run.
	Cancelled = Status(task.Cancelled)
	// TimedOut: its timeout or deadline passed before or during the run.
	TimedOut = Status(task.TimedOut)
	// Rejected: the executor refused it.
	Rejected = Status(task.Rejected)
)

// Final reports whether s can no longer change.
func (s Status) Final() bool { return s.Outcome() != OutcomeNone }

// String returns the status in snake case, such as "timed_out".
func (s Status) String() string {
	if s > Rejected {
		return fmt.Sprintf("Status(%d)", uint8(s))
	}
	return [...]string{"created", "queued", "running", "completed", "failed", "cancelled", "timed_out", "rejected"}[s]
}

// Outcome returns how a task with this status ended.
func (s Status) Outcome() Outcome {
	if s < Completed || s > Rejected {
		return OutcomeNone
	}
	return OutcomeSuccess + Outcome(s-Completed)
}

// Outcome is how a task ended, without the steps before the end.
type Outcome uint8

// The outcomes: none yet, then one for each final status.
const (
	OutcomeNone Outcome = iota
	OutcomeSuccess
	OutcomeFailure
	OutcomeCancelled
	OutcomeTimeout
	OutcomeRejected
)

// String returns the outcome in lower case, such as "success".
func (o Outcome) String() string {
	if o > OutcomeRejected {
		return fmt.Sprintf("Outcome(%d)", uint8(o))
	}
	return [...]string{"none", "success", "failure", "cancelled", "timeout", "rejected"}[o]
}
