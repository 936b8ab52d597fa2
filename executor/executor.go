// Package executor runs tasks on a bounded set of workers.
//
// [Executor.Post] hands over work that nobody waits for, [Submit] returns a
// future, and [Start] a handle that can also cancel. A task that passes its
// context on may submit and wait for further tasks at any depth without
// deadlock. No task is lost silently: what no future receives goes to
// Config.OnError.
//
// Start with [New] and [Config]. An [Option] sets a task's timeout, priority,
// key or retries. Packages scope, parallel and periodic build on this one, and
// [Executor.Fork], [Executor.Spread], [Executor.Observed] and [ResolveOptions]
// are there for such libraries.
//
// A worker is a queue and a place, which is the right to run one task. A task
// that waits lends its place or gives it up. No goroutine is tied to a worker.
package executor

import (
	"context"
	"errors"
	"hash/maphash"
	"sync/atomic"

	"github.com/heddle/heddle/internal/bitset"
	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/policy"
)

// cacheLine separates fields that different cores write.
type cacheLine struct{ _ [64]byte }

// Executor runs tasks. Make one with [New], and call [Executor.Shutdown] when it
// is no longer needed. Its methods may be called from any goroutine.
type Executor struct {
	// Fixed by New.
	config   Config
	inline   bool
	plain    *task.Spec   // of a task with no options
	blank    *task.Spec   // the same with no default timeout, for groups and helpers
	owners   []task.Owner // one for each observer
	lanes    []lane
	seed     maphash.Seed
	lifetime context.Context
	endLife  context.CancelCauseFunc

	// Read for every task, and seldom written.
	team      atomic.Pointer[team]
	phase     atomic.Int32
	attention atomic.Bool // a task may start only after a look under mu
	paused    atomic.Bool
	mortal    atomic.Bool // some task could be cancelled in a queue
	faulty    atomic.Bool // faults has errors to report
	hasHeld   atomic.Bool // the lanes have counts
	keyRuns   atomic.Bool // the policy answers for runs of keyed tasks
	firm      atomic.Bool // the queue plugin has said that ordinary tasks go in order of arrival
	backlog   bitset.Set  // workers that may have something to steal
	urgent    bitset.Set  // workers whose next task is more urgent than a plain one
	lowly     bitset.Set  // and those where it is less so
	idle      bitset.Set  // places that nobody holds; written under mu
	specs     [specCount]atomic.Pointer[task.Spec]
	keys      keyTable
	host      task.Host
	// concurrent is the policy, once that has said that it needs no lock.
	concurrent atomic.Pointer[policy.SchedulingPolicy]
	_          cacheLine

	// Read for every task, and written as workers wake and park.
	searching   atomic.Int32 // workers that are awake and have found nothing yet
	idleCount   atomic.Int32
	urgentCount atomic.Int32
	hungry      atomic.Int32 // waiters that would run a fork
	_           cacheLine

	places
	life
	placer placer
	room   room
	naps   naps
	faults faults
	bells  [1 << bellBits]bell

	// lobby counts the tasks that are on no worker. The lanes count the held ones.
	lobby         worker
	mostSubmitted atomic.Int64
	enqueued      atomic.Uint64 // tasks that were built by hand
}

// team is the workers. Resize replaces it. A worker that it removes stays in
// all, for the sake of its counts.
type team struct {
	ex   *Executor
	all  []*worker
	size int
}

var errNilExecutor = errors.New("heddle: the executor is nil or was not made by executor.New")

// New returns an executor, or an error that names each bad field of config. It
// starts no goroutine until there is work.
func New(config Config) (*Executor, error) { return build(config, false) }

// NewInline returns an executor for tests, which runs each task on the
// goroutine that submits it, before the submission returns. Statuses, errors,
// stats and observers are as in any executor. Dedicated tasks still get a
// goroutine, and a task that waits for its key or its next attempt runs later.
// The fields of config that concern workers, queues and the total rate have no
// effect.
func NewInline(config Config) (*Executor, error) { return build(config, true) }

func build(config Config, inline bool) (*Executor, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	config.fillDefaults()
	e := &Executor{config: config, inline: inline, seed: maphash.MakeSeed(), owners: make([]task.Owner, len(config.Observers))}
	e.host.Scheduler, e.host.Clock, e.host.TimesAll = scheduler{e}, task.NewClock(), inline || e.Observed()
	e.plain, e.blank = e.host.NewSpec(&task.Options{Timeout: config.DefaultTimeout}), e.host.NewSpec(new(task.Options))
	e.lifetime, e.endLife = context.WithCancelCause(context.WithValue(context.Background(), task.HostKey{}, &e.host))
	e.lanes = newLanes(inline)
	e.initLife()
	e.team.Store(new(team))
	if inline {
		return e, nil
	}
	e.backlog, e.urgent, e.lowly = bitset.New(MaxWorkers), bitset.New(MaxWorkers), bitset.New(MaxWorkers)
	e.idle, e.room.full = bitset.New(MaxWorkers), bitset.New(MaxWorkers)
	e.placer.policy = config.Policy
	e.wait.Store(&config.Wait)
	e.resize(config.Workers)
	return e, nil
}

// check catches a nil or zero Executor.
func (e *Executor) check() error {
	if e == nil || e.plain == nil {
		return errNilExecutor
	}
	return nil
}

// Name returns the executor's name.
func (e *Executor) Name() string { return e.config.Name }

// Workers returns how many tasks may run at once. It is 1 for an inline
// executor.
func (e *Executor) Workers() int { return max(1, e.team.Load().size) }

// Observed reports whether the executor has observers. If not, a library need
// not pay for naming its tasks.
func (e *Executor) Observed() bool { return e != nil && len(e.config.Observers) > 0 }

// Config returns the settings in force, with the defaults filled in.
func (e *Executor) Config() Config {
	config := e.config
	config.Observers = append([]Observer(nil), config.Observers...)
	if !e.inline {
		config.Workers, config.Policy, config.Wait = e.Workers(), e.placer.current(), *e.wait.Load()
	}
	return config
}

// Context returns a context that ends when Shutdown is first called, with
// result.ErrShutdown as its cause. Sources of tasks use it to know when to stop.
func (e *Executor) Context() context.Context { return e.lifetime }

func (e *Executor) now() int64 { return e.host.Clock.Now() }

func (e *Executor) roster() (all []*worker, size int) {
	team := e.team.Load()
	return team.all, team.size
}

// workerOf returns the worker that queues or started a task, or the lobby.
func (e *Executor) workerOf(state task.State) *worker {
	if id := state.Worker(); id > 0 {
		return e.team.Load().all[id-1]
	}
	return &e.lobby
}

// scheduler keeps the methods of task.Scheduler out of Executor's API.
type scheduler struct{ e *Executor }

func hostOf(t *task.Task) *Executor {
	s, _ := t.Host.Scheduler.(scheduler)
	return s.e
}

func (s scheduler) Await(ctx context.Context, t *task.Task) { s.e.await(ctx, t) }
func (s scheduler) Expire(t *task.Task)                     { s.e.drop(t) }

func (s scheduler) Yield(t *task.Task) (resume func()) {
	wait := s.e.beginWait(t, false)
	wait.yield()
	return wait.end
}

func (s scheduler) NewGroup(ctx context.Context, config task.GroupConfig) task.Group {
	return s.e.newScope(ctx, config)
}
