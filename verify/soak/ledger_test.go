package soak_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

// fate is what the submitter of a task was told.
type fate uint8

const (
	unused  fate = iota
	posted       // accepted: it runs, or OnError hears that it was dropped
	ran          // its future or scope says so
	unrun        // refused
	unknown      // cancelled, before or after its start
)

// entry is the ledger's line for one task. Its function is made once and used in
// every round, so that a task costs the ledger one atomic addition.
type entry struct {
	runs   atomic.Uint32
	fate   fate
	faulty bool // the function fails, panics or calls Goexit
	item   bool // a call in a loop, and so no task
	fn     func(context.Context) error
}

func newEntries(n int) []entry {
	entries := make([]entry, n)
	for i := range entries {
		e := &entries[i]
		e.fn = func(context.Context) error { e.runs.Add(1); return nil }
	}
	return entries
}

func (e *entry) compute(ctx context.Context) (struct{}, error) { return struct{}{}, e.fn(ctx) }

var errFault = errors.New("a planned fault")

func (e *entry) misbehave(how int) func(context.Context) error {
	e.faulty = true
	return func(ctx context.Context) error {
		switch _ = e.fn(ctx); how {
		case 0:
			panic(errFault)
		case 1:
			runtime.Goexit()
		}
		return errFault
	}
}

// notePost takes what Post returned.
func (e *entry) notePost(err error) {
	if e.fate = posted; err != nil {
		e.fate = unrun
	}
}

// noteResult takes what Get returned.
func (e *entry) noteResult(err error) {
	switch {
	case err == nil, errors.Is(err, result.ErrLate):
		e.fate = ran
	case errors.Is(err, result.ErrRejected):
		e.fate = unrun
	default:
		e.fate = unknown
	}
}

// reports counts what goes to OnError.
type reports struct {
	faults, dropped atomic.Int64
	surprise        atomic.Pointer[error]
}

func (r *reports) onError(_ context.Context, err error) {
	var count int64
	switch text := err.Error(); {
	case errors.Is(err, errFault), errors.Is(err, result.ErrGoexit):
		r.faults.Add(1)
	case strings.Contains(text, " was dropped: "):
		r.dropped.Add(1)
	default:
		if _, scanErr := fmt.Sscanf(text, "heddle: executor default: %d posted tasks were dropped", &count); scanErr != nil {
			r.note(err)
		}
		r.dropped.Add(count)
	}
}

func (r *reports) note(err error) { r.surprise.CompareAndSwap(nil, &err) }

// tally is the sum of a round's entries.
type tally struct {
	submitted, ran  uint64
	faults, dropped int64
	loops           bool
}

// audit checks entries, adds them to t and clears them for the next round.
func (t *tally) audit(entries []entry) error {
	for i := range entries {
		e := &entries[i]
		runs := e.runs.Load()
		if runs > 1 || runs == 0 && e.fate == ran || runs == 1 && (e.fate == unrun || e.fate == unused) {
			return fmt.Errorf("entry %d with fate %d ran %d times", i, e.fate, runs)
		}
		switch {
		case e.fate == unused:
		case e.item:
			t.loops = true
		case runs == 0 && e.fate == posted:
			t.dropped++
			fallthrough
		default:
			t.submitted++
			t.ran += uint64(runs)
		}
		if e.faulty {
			t.faults += int64(runs)
		}
		*e = entry{fn: e.fn}
	}
	return nil
}

// balance compares t with what the executor said during the round.
func (t *tally) balance(r *reports, before, after *executor.Stats) error {
	if err := r.surprise.Load(); err != nil {
		return *err
	}
	if faults, dropped := r.faults.Swap(0), r.dropped.Swap(0); faults != t.faults || dropped != t.dropped {
		return fmt.Errorf("%d faults and %d drops were reported, of %d and %d", faults, dropped, t.faults, t.dropped)
	}
	// A loop makes as many tasks as it finds workers for.
	if counted := after.Submitted - before.Submitted; counted < t.submitted || counted > t.submitted && !t.loops {
		return fmt.Errorf("the stats count %d submissions of %d", counted, t.submitted)
	}
	endings := after.Completed + after.Failed + after.Cancelled + after.TimedOut + after.Rejected
	if endings != after.Submitted || after.Pending+after.Active+after.Blocked+after.Keys > 0 {
		return fmt.Errorf("the stats are not final: %+v", after)
	}
	return nil
}
