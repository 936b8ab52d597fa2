package task

import "sync/atomic"

// History is what is recorded of a task that is timed or observed.
type History struct {
	// Readings of the host's clock, zero until they happen.
	Submitted, Started, Finished atomic.Int64
	// Code is the address of the user's function.
	Code uintptr
	// Weight is how many tasks this one's times stand for.
	Weight uint32
	// Attempt counts the runs so far.
	Attempt atomic.Int32
	// Entry is the sequence of the task's entry in its worker's queue. A task
	// that is queued again leaves a stale one behind.
	Entry atomic.Uint64
	// LastErr is the error of the latest attempt. It belongs to the claimant.
	LastErr error

	observed atomic.Pointer[layer]
}

// History returns t's History, or nil.
func (t *Task) History() *History {
	if x := t.extra.Load(); x != nil {
		return x.history
	}
	return nil
}

// KeepHistory returns the History of t, which is not accepted yet, made if
// need be. It returns nil if somebody has given t an Extra without one.
func (t *Task) KeepHistory(weight uint32) *History {
	if t.extra.Load() == nil {
		both := &struct {
			Extra
			own History
		}{own: History{Code: t.Code(), Weight: weight}}
		both.history = &both.own
		t.extra.CompareAndSwap(nil, &both.Extra)
	}
	return t.History()
}
