package policytest_test

import (
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"go.uber.org/goleak"

	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/policy/policytest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type chooser func(policy.Task, policy.Workers) int

func (c chooser) Place(task policy.Task, workers policy.Workers) policy.Placement {
	return policy.Placement{Worker: c(task, workers)}
}

type fixed policy.Placement

func (f fixed) Place(policy.Task, policy.Workers) policy.Placement { return policy.Placement(f) }

// eager says that it may be called concurrently.
type eager func(policy.Task) int

func (e *eager) Place(task policy.Task, _ policy.Workers) policy.Placement {
	return policy.Placement{Worker: (*e)(task), Concurrent: e}
}

// alone returns a policy that is wrong if two calls overlap.
func alone() policy.SchedulingPolicy {
	var inside atomic.Int32
	return new(eager(func(policy.Task) int {
		defer inside.Add(-1)
		others := inside.Add(1) - 1
		time.Sleep(time.Microsecond)
		return -int(others)
	}))
}

func TestPolicyThatCallsItselfConcurrentIsCalledSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		assert.ErrorContains(t, policytest.TestPolicy(alone()), "when called concurrently: it chose")
	})
}

// relay hands on the answers of another policy.
type relay struct{ policy.SchedulingPolicy }

func TestPolicyThatHandsOnAnAnswerIsNotCalledConcurrently(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { assert.NoError(t, policytest.TestPolicy(relay{alone()})) })
}

func TestBrokenPoliciesFail(t *testing.T) {
	var kept policy.Workers
	var greatest int
	for want, broken := range map[string]policy.SchedulingPolicy{
		"is nil":                      nil,
		"on one worker: it chose":     fixed{Worker: 1},
		"a run of 33":                 fixed{Run: policy.MaxRun + 1},
		"a run of -1":                 fixed{Run: -1},
		"not comparable":              fixed{Concurrent: chooser(nil)},
		"chose worker index -1":       new(eager(func(t policy.Task) int { return int(min(t.Sequence(), 1)) - 1 })),
		"with affinity":               chooser(func(t policy.Task, _ policy.Workers) int { return max(0, t.Affinity()-1) }),
		"no idle worker is known: it": chooser(func(_ policy.Task, w policy.Workers) int { index, _ := w.Idle(); return index }),
		"index out of range":          chooser(func(_ policy.Task, w policy.Workers) int { return w.Load(w.Len()) }),
		"divide by zero":              chooser(func(t policy.Task, w policy.Workers) int { return t.Affinity() % (w.Len() - 1) }),
		"Goexit":                      chooser(func(policy.Task, policy.Workers) int { runtime.Goexit(); return 0 }),
		"across resizes: it chose":    chooser(func(_ policy.Task, w policy.Workers) int { greatest = max(greatest, w.Len()); return greatest - 1 }),
		"a call that had returned": chooser(func(_ policy.Task, w policy.Workers) int {
			if kept == nil {
				kept = w
			}
			return kept.Len() - 1
		}),
	} {
		assert.ErrorContains(t, policytest.TestPolicy(broken), want)
	}
}

func TestPolicyThatBlocksFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		err := policytest.TestPolicy(chooser(func(policy.Task, policy.Workers) int { <-t.Context().Done(); return 0 }))
		assert.ErrorContains(t, err, "must not block")
	})
}
