package executor

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/policy"
)

const (
	// A stream is streamAfter plain tasks in a row, each within streamGap of
	// the one before. Short of that, each is placed and timed by itself.
	streamAfter = 32
	streamGap   = int64(20 * time.Microsecond)
	// A timed task is larger, so in a queue this long only samples are timed.
	longQueue   = 64
	sampleEvery = 4 * policy.MaxRun

	laneBits  = 8
	laneCount = 1 << laneBits
)

// placer calls the policy.
type placer struct {
	mu       sync.Mutex
	policy   policy.SchedulingPolicy
	sequence uint64
	streak   int   // plain tasks in a row that came close together
	stampAt  int64 // when the clock was last read
	untimed  int   // tasks placed since then
}

func (p *placer) current() policy.SchedulingPolicy {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.policy
}

// lane holds the worker that a run of plain tasks goes to.
type lane = atomic.Pointer[worker]

// lane returns this goroutine's lane. One
// for all would send every producer to the same inbox. Go has no
// goroutine-local storage, but stacks differ, and a collision is harmless.
func (e *Executor) lane() *lane {
	var onStack byte
	return &e.lanes[spread(uintptr(unsafe.Pointer(&onStack))>>11, laneBits)] //nolint:gosec // The address is only hashed.
}

func isPlain(t *task.Task) bool {
	spec := t.Spec()
	return spec == nil || spec.Plain() && !spec.Dedicated
}

// follow queues a plain task where the last one went, if that run goes on.
func (e *Executor) follow(lane *lane, t *task.Task) bool {
	return isPlain(t) && e.pushInRun(lane.Load(), t)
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
	if spec := t.Spec(); spec != nil {
		spec.Sequence.CompareAndSwap(0, p.sequence)
	}

	s.flags &^= task.Pinned
	s.bySelf, s.run = placement.Pinned, 0
	if placement.Pinned || e.config.NoStealing {
		s.flags |= task.Pinned
	}
	if !isPlain(t) || s.flags.Has(task.Exempt) {
		return w
	}
	if p.streak >= streamAfter && !s.flags.Has(task.Pinned) && s.lane != nil && placement.Run > 1 {
		s.run = placement.Run - 1
		s.lane.Store(w)
	}
	e.sample(t, w, 1+s.run)
	return w
}

// sample decides whether t, the first of count plain tasks, is timed. The same
// reading of the clock tells a stream from a trickle.
func (e *Executor) sample(t *task.Task, w *worker, count int) {
	p := &e.placer
	p.untimed += count
	if p.untimed < sampleEvery && (p.streak >= streamAfter || w.queued() > longQueue) {
		return
	}
	now := e.clock.Now()
	if now-p.stampAt <= streamGap*int64(p.untimed) {
		p.streak = min(p.streak+p.untimed, streamAfter)
	} else {
		p.streak = 0
	}
	if t.Spec() == nil {
		if spec := t.Specify(); spec != nil {
			spec.Clock, spec.Code = e.clock, t.Code()
			spec.Weight = uint32(p.untimed) //nolint:gosec // At most a few runs.
			spec.Submitted.Store(now)
		}
	}
	p.stampAt, p.untimed = now, 0
}

// endStreams makes the next tasks be placed one by one.
func (e *Executor) endStreams() {
	e.placer.mu.Lock()
	defer e.placer.mu.Unlock()
	e.placer.streak, e.placer.untimed = 0, 0
	for i := range e.lanes {
		if e.lanes[i].Load() != nil {
			e.lanes[i].Store(nil)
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
