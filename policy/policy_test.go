package policy_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"go.uber.org/goleak"

	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/policy/policytest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestBuiltInPoliciesConform(t *testing.T) {
	for _, p := range []policy.SchedulingPolicy{policy.AffinityThenLeastLoaded(), policy.Affinity(), policy.LeastLoaded(), policy.RoundRobin()} {
		assert.NoError(t, policytest.TestPolicy(p), "%v", p)
	}
}

func TestLeastLoadedIsExactUpToEightWorkers(t *testing.T) {
	for _, p := range []policy.SchedulingPolicy{policy.LeastLoaded(), policy.AffinityThenLeastLoaded()} {
		for want, loads := range map[int]policytest.Loads{0: {2, 2, 2}, 1: {3, 1, 4}, 2: {1, 1, 0, 0}, 7: {5, 5, 5, 5, 5, 5, 5, 4}} {
			assert.Equal(t, policy.Placement{Worker: want, Run: policy.MaxRun, Concurrent: p}, p.Place(policy.Task{}, loads), "%v on %v", p, loads)
		}
	}
}

func TestLeastLoadedOnManyWorkers(t *testing.T) {
	loads := make(policytest.Loads, 100)
	for i := range loads {
		loads[i] = 1 + i
	}
	var sum int
	chosen := map[int]bool{}
	for range 10_000 {
		index := policy.LeastLoaded().Place(policy.Task{}, loads).Worker
		sum, chosen[index] = sum+index, true
	}
	assert.InDelta(t, 25, sum/10_000, 5, "the best of three lies a quarter of the way up")
	assert.Greater(t, len(chosen), 50)

	loads[77] = 0
	assert.Equal(t, 77, policy.LeastLoaded().Place(policy.Task{}, loads).Worker)
}

func TestRoundRobinTakesTurns(t *testing.T) {
	for _, p := range []policy.SchedulingPolicy{policy.RoundRobin(), policy.Affinity()} {
		for _, want := range []int{0, 1, 2, 0, 1} {
			assert.Equal(t, policy.Placement{Worker: want, Concurrent: p}, p.Place(policy.Task{}, policytest.Loads{9, 0, 9}), "%v", p)
		}
	}
}

func TestOnlyTheAffinityPoliciesPin(t *testing.T) {
	loads := policytest.Loads{0, 9, 9}
	for id, want := range map[int]int{1: 0, 3: 2, 5: 1, math.MaxInt: 0} {
		task := policytest.Spec{Affinity: id}.Task()
		for _, p := range []policy.SchedulingPolicy{policy.Affinity(), policy.AffinityThenLeastLoaded()} {
			assert.Equal(t, policy.Placement{Worker: want, Pinned: true, Concurrent: p}, p.Place(task, loads), "%v, ID %d", p, id)
		}
		least, inTurn := policy.LeastLoaded(), policy.RoundRobin()
		assert.Equal(t, policy.Placement{Run: policy.MaxRun, Concurrent: least}, least.Place(task, loads))
		assert.Equal(t, policy.Placement{Concurrent: inTurn}, inTurn.Place(task, loads))
	}
}

func TestTaskShowsItsOptions(t *testing.T) {
	read := func(task policy.Task) policytest.Spec {
		deadline, ok := task.Deadline()
		assert.Equal(t, !deadline.IsZero(), ok)
		return policytest.Spec{
			Sequence: task.Sequence(), Priority: task.Priority(), Deadline: deadline,
			Affinity: task.Affinity(), Key: task.Key(), Flags: task.Flags(),
		}
	}
	spec := policytest.Spec{Sequence: 7, Priority: policy.Low, Deadline: time.Unix(9, 0), Affinity: 2, Key: "k", Flags: 5}
	assert.Equal(t, spec, read(spec.Task()))
	assert.Zero(t, read(policy.Task{}))
}
