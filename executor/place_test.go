package executor_test

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/policy"
)

// recorder hands on the answers of a built-in policy, and has no lock.
type recorder struct {
	policy.SchedulingPolicy
	sequences []uint64
}

func (r *recorder) Place(task policy.Task, workers policy.Workers) policy.Placement {
	r.sequences = append(r.sequences, task.Sequence())
	return r.SchedulingPolicy.Place(task, workers)
}

func TestPolicyThatHandsOnAnAnswerKeepsItsLock(t *testing.T) {
	const submitters = 8
	bubble(t, config{Workers: 2}, func(t *testing.T, r *rig) {
		r.run(nothing)
		wrapper := &recorder{SchedulingPolicy: r.Config().Policy}
		require.NoError(t, r.SetPolicy(wrapper))
		var all sync.WaitGroup
		for range submitters {
			all.Go(func() {
				for range streamLength {
					r.post(nothing, executor.WithFlags(1))
				}
			})
		}
		all.Wait()
		assert.Len(t, wrapper.sequences, submitters*streamLength)
		assert.IsIncreasing(t, wrapper.sequences)
	})
}

// lockless says that it needs no lock, and counts the calls that had one.
type lockless struct{ locked atomic.Int32 }

func (l *lockless) Place(task policy.Task, _ policy.Workers) policy.Placement {
	if task.Sequence() > 0 {
		l.locked.Add(1)
	}
	return policy.Placement{Concurrent: l}
}

func TestAnyPolicyMayDoWithoutTheLock(t *testing.T) {
	var own lockless
	bubble(t, config{Workers: 2, Policy: &own}, func(t *testing.T, r *rig) {
		r.stream(nothing)
		assert.EqualValues(t, 1, own.locked.Load())
		assert.Same(t, &own, r.Config().Policy)
	})
}

func TestPolicyThatCannotBeComparedKeepsItsLock(t *testing.T) {
	var own policyFunc
	own = func(task policy.Task, _ policy.Workers) policy.Placement {
		assert.NotZero(t, task.Sequence())
		return policy.Placement{Concurrent: own}
	}
	bubble(t, config{Workers: 2, Policy: own}, func(t *testing.T, r *rig) {
		r.stream(nothing)
		assert.EqualValues(t, streamLength, r.idle().Completed)
		assert.Empty(t, r.reports.All())
	})
}
