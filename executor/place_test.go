package executor_test

import (
	"context"
	"strconv"
	"strings"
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

func TestPolicyThatHandsOnAnAnswerKeepsItsLockAndSeesEveryTask(t *testing.T) {
	const submitters = 8
	bubble(t, config{Workers: 2}, func(t *testing.T, r *rig) {
		r.run(nothing)
		wrapper := &recorder{SchedulingPolicy: r.Config().Policy}
		require.NoError(t, r.SetPolicy(wrapper))
		var all sync.WaitGroup
		for range submitters {
			all.Go(func() {
				r.stream(nothing)
			})
		}
		all.Wait()
		assert.Len(t, wrapper.sequences, submitters*streamLength)
		assert.IsIncreasing(t, wrapper.sequences)
	})
}

func TestPolicyThatPinsSomeKeysAndHandsOnTheRestIsObeyed(t *testing.T) {
	pinning := policyFunc(func(task policy.Task, workers policy.Workers) policy.Placement {
		if strings.HasSuffix(task.Key(), "0") {
			return policy.Placement{Worker: 3, Pinned: true}
		}
		return policy.LeastLoaded().Place(task, workers)
	})
	bubble(t, config{Workers: 4, Policy: pinning}, func(t *testing.T, r *rig) {
		for i := range streamLength {
			r.post(func(ctx context.Context) error {
				if info := infoOf(ctx); strings.HasSuffix(info.Key, "0") {
					assert.Equal(t, 3, info.WorkerIndex)
				}
				return nil
			}, executor.WithKey(strconv.Itoa(i)))
		}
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

func TestPolicyThatNamesItselfButCannotBeComparedIsReported(t *testing.T) {
	var own policyFunc
	own = func(policy.Task, policy.Workers) policy.Placement { return policy.Placement{Concurrent: own} }
	bubble(t, config{Workers: 2, Policy: own}, func(t *testing.T, r *rig) {
		r.run(nothing)
		assert.ErrorContains(t, r.onlyReport(), "uncomparable type executor_test.policyFunc")
	})
}
