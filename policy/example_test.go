package policy_test

import (
	"fmt"

	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/policy/policytest"
)

func ExampleLeastLoaded() {
	placement := policy.LeastLoaded().Place(policytest.Spec{}.Task(), policytest.Loads{3, 1, 4})
	fmt.Println("worker index", placement.Worker)
	// Output: worker index 1
}

// fastLane keeps the first worker for urgent tasks.
type fastLane struct{ turn int }

func (f *fastLane) Place(task policy.Task, workers policy.Workers) policy.Placement {
	if task.Priority() > policy.Normal || workers.Len() == 1 {
		return policy.Placement{Worker: 0}
	}
	f.turn++
	return policy.Placement{Worker: 1 + f.turn%(workers.Len()-1), Pinned: true}
}

func ExampleSchedulingPolicy() {
	fmt.Println(policytest.TestPolicy(new(fastLane)))

	urgent := policytest.Spec{Priority: policy.High}.Task()
	fmt.Println(new(fastLane).Place(urgent, policytest.Loads{5, 0, 0}).Worker)
	// Output:
	// <nil>
	// 0
}
