package model_test

import (
	"context"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/queue"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/waitstrategy"
)

const (
	maxWorkers = 8
	// The first pinningPolicies of policies obey an affinity.
	pinningPolicies = 2
)

var (
	policies   = []func() policy.SchedulingPolicy{policy.AffinityThenLeastLoaded, policy.Affinity, policy.LeastLoaded, policy.RoundRobin}
	queues     = []queue.Factory{queue.Heap(), queue.FIFO(), queue.LIFO(), queue.Deadline(), queue.Aging(time.Millisecond)}
	strategies = []waitstrategy.WaitStrategy{waitstrategy.Park(), waitstrategy.Backoff(), waitstrategy.Yield(), waitstrategy.Spin()}
)

// pool is an executor and what the model knows about it.
type pool struct {
	*executor.Executor
	settings
	world *world

	control sync.Mutex // orders the calls of Resize, Pause and Resume

	// Under world.mu.
	size, peak                int // peak is the greatest size at the instant resizedAt
	resizedAt                 time.Time
	pausedAt                  time.Time // zero while it is not paused
	closing, cleared, aborted bool      // set before the call that may do so
	stopped                   bool
	loops                     int // loops and joins under way
	submissions               uint64
	observed                  map[result.Status]uint64
	reports                   []error
	lastOfKey                 map[string]*record
}

func newPool(w *world, s settings) (p *pool, err error) {
	p = &pool{settings: s, world: w, size: s.Workers, observed: map[result.Status]uint64{}, lastOfKey: map[string]*record{}}
	config := executor.Config{
		Workers: s.Workers, QueueCapacity: s.Capacity, WhenFull: s.WhenFull,
		NoStealing: s.NoStealing, CancelOnShutdown: s.CancelOnShutdown,
		Policy: policies[s.Policy](), Queue: queues[s.Queue], Wait: strategies[s.Wait],
		OnError: func(_ context.Context, err error) { w.locked(func() { p.reports = append(p.reports, err) }) },
	}
	if s.KeyLimit > 0 {
		config.KeyLimit = func(string) (int, int) { runtime.Gosched(); return s.KeyLimit, 0 }
	}
	if s.Watched {
		config.Observers = []executor.Observer{p}
	}
	if s.Rated {
		config.RateLimit = new(stingyLimiter)
	}
	if s.Faulty {
		config.Policy = &faultyPolicy{SchedulingPolicy: config.Policy}
		config.Queue = func() queue.TaskQueue { return &faultyQueue{TaskQueue: queues[s.Queue]()} }
	}
	p.Executor, err = executor.New(config)
	return p, err
}

// limit is the most workers that a task which starts now may have seen.
func (p *pool) limit() int {
	if p.resizedAt.Equal(time.Now()) {
		return p.peak
	}
	return p.size
}

func (*pool) TaskStarted(ctx context.Context, _ executor.Info) context.Context {
	runtime.Gosched()
	return ctx
}

func (p *pool) TaskEnded(_ context.Context, info executor.Info) {
	runtime.Gosched()
	p.world.locked(func() {
		p.observed[info.Status]++
		if id, err := strconv.Atoi(info.Name); err == nil {
			r := p.world.records[id]
			r.seen = append(r.seen, ending{info.Status, info.Err})
		}
	})
}

type stingyLimiter struct{ calls atomic.Int64 }

func (l *stingyLimiter) Take(string) time.Duration {
	if l.calls.Add(1)%5 == 0 {
		return time.Millisecond
	}
	return 0
}

type faultyPolicy struct {
	policy.SchedulingPolicy
	calls int
}

func (p *faultyPolicy) Place(task policy.Task, workers policy.Workers) policy.Placement {
	switch p.calls++; p.calls % 7 {
	case 3:
		panic("a fault in the policy")
	case 5:
		return policy.Placement{Worker: workers.Len()}
	}
	return p.SchedulingPolicy.Place(task, workers)
}

// faultyQueue loses its third task.
type faultyQueue struct {
	queue.TaskQueue
	pushes int
}

func (q *faultyQueue) Push(task queue.Task) {
	if q.pushes++; q.pushes != 3 {
		q.TaskQueue.Push(task)
	}
}
