package policy

import (
	"math/rand/v2"
	"sync/atomic"
)

// AffinityThenLeastLoaded is the default policy. It pins a task with an
// affinity to worker index (id-1) mod Workers, and places the others as
// [LeastLoaded] does.
func AffinityThenLeastLoaded() SchedulingPolicy {
	return &affinity{name: "affinity_then_least_loaded", otherwise: LeastLoaded()}
}

// Affinity pins a task with an affinity to worker index (id-1) mod Workers,
// and places the others as [RoundRobin] does.
func Affinity() SchedulingPolicy { return &affinity{name: "affinity", otherwise: RoundRobin()} }

type affinity struct {
	name      string
	otherwise SchedulingPolicy
}

func (a *affinity) String() string { return a.name }

func (a *affinity) Place(task Task, workers Workers) Placement {
	if id := task.Affinity(); id > 0 {
		return Placement{Worker: (id - 1) % workers.Len(), Pinned: true, Concurrent: a}
	}
	placement := a.otherwise.Place(task, workers)
	placement.Concurrent = a
	return placement
}

// LeastLoaded chooses the worker with the least load, and ignores affinity.
// With more than 8 workers it takes an idle one, or else the best of a sample.
func LeastLoaded() SchedulingPolicy { return leastLoaded{} }

type leastLoaded struct{}

func (leastLoaded) String() string { return "least_loaded" }

const (
	exactUpTo  = 8
	sampleSize = 3
)

func (l leastLoaded) Place(_ Task, workers Workers) Placement {
	count := workers.Len()
	looks := count
	if count > exactUpTo {
		if index, ok := workers.Idle(); ok {
			return Placement{Worker: index, Run: MaxRun, Concurrent: l}
		}
		looks = sampleSize
	}
	best, least := 0, -1
	for index := range looks {
		if looks < count {
			index = rand.IntN(count) //nolint:gosec // A sample of workers is no secret.
		}
		if load := workers.Load(index); least < 0 || load < least {
			best, least = index, load
		}
		if least == 0 {
			break
		}
	}
	return Placement{Worker: best, Run: MaxRun, Concurrent: l}
}

// RoundRobin gives each worker one task in turn, and ignores affinity. Each
// policy that it returns counts its own turns.
func RoundRobin() SchedulingPolicy { return new(roundRobin) }

type roundRobin struct{ placed atomic.Uint64 }

func (*roundRobin) String() string { return "round_robin" }

func (r *roundRobin) Place(_ Task, workers Workers) Placement {
	turn := r.placed.Add(1) - 1
	return Placement{Worker: int(turn % uint64(workers.Len())), Concurrent: r} //nolint:gosec // Len is positive, and the remainder is less.
}
