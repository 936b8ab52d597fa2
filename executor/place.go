package executor

import (
	"fmt"
	"sync"

	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/policy"
)

// placer calls the policy one task at a time, until that says there is no need.
type placer struct {
	mu       sync.Mutex
	policy   policy.SchedulingPolicy
	sequence uint64
}

func (p *placer) current() policy.SchedulingPolicy {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.policy
}

// place asks the policy for a worker, and notes in s how the task goes there.
func (e *Executor) place(s *submission) *worker {
	t, lane := s.task, s.lane
	lane.mu.Lock()
	defer lane.mu.Unlock()

	team := e.team.Load()
	placement := e.consult(t, team)
	w := team.all[placement.Worker]

	s.flags &^= task.Pinned
	s.bySelf, s.run = placement.Pinned, 0
	if placement.Pinned || e.config.NoStealing {
		s.flags |= task.Pinned
	}
	kind, returning := runKind(t.Spec), s.flags.Has(task.Exempt)
	sampler := &lane.samplers.others
	if t.Plain {
		if sampler = &lane.samplers.fresh[kind]; returning {
			sampler = &lane.samplers.returning[kind]
		}
		mayRun := placement.Run > 1 && !s.flags.Has(task.Pinned)
		if mayRun && sampler.isStream() && !s.unqueued && !w.full.Load() {
			s.run = int(placement.Run) - 1
			lane.runs[kind].Store(w)
		}
		// A lane with a trickle leaves the flag alone, or it would flap.
		if t.Key != "" && (s.run > 0 || !mayRun) {
			setFlag(&e.keyRuns, mayRun)
		}
	}
	if now, weight := e.sample(sampler, 1+s.run, w.queued); !returning {
		stamp(t, now, weight)
	}
	return w
}

// consult takes the placer's lock only for a policy that needs it.
func (e *Executor) consult(t *task.Task, team *team) policy.Placement {
	if plugin := e.concurrent.Load(); plugin != nil {
		return e.ask(*plugin, task.NewView(t, 0), team)
	}
	p := &e.placer
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sequence++
	placement := e.ask(p.policy, task.NewView(t, p.sequence), team)
	if placement.Concurrent != nil {
		e.concurrent.Store(new(p.policy))
	}
	return placement
}

// ask calls plugin, and the default policy if that fails. The answer's Concurrent
// is plugin or nil.
func (e *Executor) ask(plugin policy.SchedulingPolicy, view task.View, team *team) (placement policy.Placement) {
	defer func() {
		var err error
		switch value := recover(); {
		case value != nil:
			err = newPanicError(value)
		case placement.Worker < 0 || placement.Worker >= team.size:
			err = fmt.Errorf("it chose worker index %d of %d", placement.Worker, team.size)
		case placement.Run < 0 || placement.Run > policy.MaxRun:
			err = fmt.Errorf("it asked for a run of %d; the most is %d", placement.Run, policy.MaxRun)
		default:
			return
		}
		e.fault(fmt.Sprintf("policy %T", plugin), err)
		placement = policy.AffinityThenLeastLoaded().Place(policy.Task(view), team)
		placement.Concurrent = nil
	}()
	placement = plugin.Place(policy.Task(view), team)
	// The maker of an answer that is handed on cannot know whether plugin has state,
	// or tells apart the tasks that would join a run.
	if placement.Concurrent != nil && placement.Concurrent != plugin {
		placement.Run, placement.Concurrent = 0, nil
	}
	return placement
}

// Len implements policy.Workers.
func (t *team) Len() int { return t.size }

// Load implements policy.Workers.
func (t *team) Load(index int) int {
	w := t.all[:t.size][index]
	if w.busy.Load() {
		return w.queued() + 1
	}
	return w.queued()
}

// Idle implements policy.Workers. The lowest index is the likeliest to have a
// goroutine already.
func (t *team) Idle() (index int, ok bool) {
	index = t.ex.idle.NextNotIn(t.ex.backlog, 0, t.size)
	return index, index >= 0 && t.Load(index) == 0
}
