package executor

import (
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/policy"
)

const (
	laneBits  = 8
	laneCount = 1 << laneBits
)

// placer calls the policy.
type placer struct {
	mu       sync.Mutex
	policy   policy.SchedulingPolicy
	sequence uint64
	samplers samplers
}

type samplers struct {
	fresh, returning [runKinds]sampler
	others           sampler
}

func (p *placer) current() policy.SchedulingPolicy {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.policy
}

// Plain tasks with a key and those without make runs of their own, so that a
// policy can treat them differently.
const runKinds = 2

func runKind(spec *task.Spec) int { return min(len(spec.Key), 1) }

// lane holds the workers that runs of plain tasks go to.
type lane [runKinds]atomic.Pointer[worker]

// lane returns this goroutine's lane. One for all would send every producer to
// the same inbox. Go has no goroutine-local storage, but stacks differ, and a
// collision is harmless.
func (e *Executor) lane() *lane {
	var onStack byte
	return &e.lanes[spread(uintptr(unsafe.Pointer(&onStack))>>11, laneBits)] //nolint:gosec // The address is only hashed.
}

// place asks the policy for a worker, and notes in s how the task goes there.
func (e *Executor) place(s *submission) *worker {
	t, p := s.task, &e.placer
	p.mu.Lock()
	defer p.mu.Unlock()

	p.sequence++
	team := e.team.Load()
	placement := e.ask(policy.Task(task.NewView(t, p.sequence)), team)
	w := team.all[placement.Worker]
	if history := t.History(); history != nil {
		history.Sequence.CompareAndSwap(0, p.sequence)
	}

	s.flags &^= task.Pinned
	s.bySelf, s.run = placement.Pinned, 0
	if placement.Pinned || e.config.NoStealing {
		s.flags |= task.Pinned
	}
	kind, returning := runKind(t.Spec), s.flags.Has(task.Exempt)
	sampler := &p.samplers.others
	if t.Plain {
		if sampler = &p.samplers.fresh[kind]; returning {
			sampler = &p.samplers.returning[kind]
		}
		if sampler.isStream() && !s.flags.Has(task.Pinned) && placement.Run > 1 && s.lane != nil {
			s.run = placement.Run - 1
			s.lane[kind].Store(w)
		}
		if t.Key != "" {
			setFlag(&e.keyRuns, s.run > 0)
		}
	}
	if now, weight := e.sample(sampler, 1+s.run, w.queued); !returning {
		stamp(t, now, weight)
	}
	return w
}

// endStreams makes the next tasks be placed one by one.
func (e *Executor) endStreams() {
	e.placer.mu.Lock()
	defer e.placer.mu.Unlock()
	e.placer.samplers = samplers{}
	setFlag(&e.keyRuns, false)
	for i := range e.lanes {
		for kind := range runKinds {
			if slot := &e.lanes[i][kind]; slot.Load() != nil {
				slot.Store(nil)
			}
		}
	}
}

// ask calls the policy, and the default one if that fails.
func (e *Executor) ask(view policy.Task, team *team) (placement policy.Placement) {
	plugin := e.placer.policy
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
		placement = policy.AffinityThenLeastLoaded().Place(view, team)
	}()
	return plugin.Place(view, team)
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
