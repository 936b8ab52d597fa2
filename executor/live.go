package executor

import (
	"errors"
	"fmt"
	"slices"

	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/waitstrategy"
)

// Resize sets the number of workers, from 1 to MaxWorkers. It does not wait.
//
// On a shrink, running tasks finish, and no task starts until fewer than n run.
// The queued tasks of removed workers, pinned ones too, are placed again by the
// policy, past the capacity if need be. Other queued tasks stay where they are.
func (e *Executor) Resize(n int) error {
	if err := errors.Join(e.check(), checkWorkers("Resize: n", n, 1)); err != nil || e.inline {
		return err
	}
	if !e.holdOpen() {
		return fmt.Errorf("heddle: Resize: %w", result.ErrShutdown)
	}
	defer e.letClose()
	removed, hooks := e.resize(n)
	for _, w := range removed {
		despiteGoexit(e.evacuate(w), e.requeue)
	}
	for _, hook := range hooks {
		hook(n)
	}
	return nil
}

// evacuate takes the tasks that are queued on w, and leaves no entry of theirs.
// Another Resize could bring a task back to a worker where it had one, and that
// would look live, though it might be in the wrong line.
func (e *Executor) evacuate(w *worker) []*task.Task {
	e.evacuation.Lock() // so that no task moves between collect and take
	defer e.evacuation.Unlock()
	taken := e.takeAll(w.collect(nil))
	e.tidy(w)
	return taken
}

func (e *Executor) resize(n int) (removed []*worker, hooks []func(int)) {
	e.room.mu.Lock()
	defer e.room.mu.Unlock()
	all, before := e.roster()
	all = slices.Grow(slices.Clip(all), max(0, n-len(all)))
	for len(all) < n {
		all = append(all, &worker{id: len(all) + 1})
	}
	changed := all[min(before, n):max(before, n)]
	hooks = e.changeTeam(&team{ex: e, all: all, size: n}, changed)

	for _, w := range changed {
		// This waits for the submitters that have not seen the change.
		w.inMu.Lock()
		clear(w.run[:])
		w.inMu.Unlock()
		for w.tickets.Len() > 0 {
			ticketIn(w.tickets.Front()).answer(again)
		}
		if n > before {
			e.mark(w, true)
			e.serve(w)
		}
	}
	if n > before {
		return nil, nil
	}
	return changed, hooks
}

func (e *Executor) changeTeam(next *team, changed []*worker) (hooks []func(int)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.team.Store(next)
	for _, w := range changed {
		retired := w.id > next.size
		w.retired.Store(retired)
		switch {
		case w.held && retired:
			e.surplus++
		case w.held:
			e.surplus--
		case retired:
			e.idle.Remove(w.index())
			e.idleCount.Add(-1)
		default:
			e.markIdle(w)
		}
		if retired && w.sleeper {
			e.rouse(w, false)
		}
	}
	e.sleeperLimit = maxSleepers()
	e.updateAttention()
	e.recheckAll()
	return e.onRemoval
}

// Pause stops workers from starting queued tasks. Submissions are still
// accepted. Running tasks finish, and so the tasks that they wait for still
// start, as do dedicated ones. Shutdown resumes a paused executor to drain it.
func (e *Executor) Pause() { e.setPaused(true) }

// Resume undoes Pause.
func (e *Executor) Resume() { e.setPaused(false) }

func (e *Executor) setPaused(paused bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.inline || paused && e.phase.Load() != open || e.paused.Swap(paused) == paused {
		return
	}
	e.updateAttention()
	e.recheckAll()
}

// SetPolicy places later tasks by p. Queued tasks stay where they are.
func (e *Executor) SetPolicy(p policy.SchedulingPolicy) error {
	if err := e.checkPlugin("SetPolicy: p", p == nil); err != nil {
		return err
	}
	e.placer.mu.Lock()
	e.placer.policy = p
	e.concurrent.Store(nil)
	e.placer.mu.Unlock()
	e.endStreams()
	return nil
}

// SetWaitStrategy has workers use w from their next miss on.
func (e *Executor) SetWaitStrategy(w waitstrategy.WaitStrategy) error {
	if err := e.checkPlugin("SetWaitStrategy: w", w == nil); err != nil {
		return err
	}
	e.wait.Store(&w)
	return nil
}

func (e *Executor) checkPlugin(name string, isNil bool) error {
	if isNil {
		return fmt.Errorf("heddle: %s is nil", name)
	}
	return e.check()
}
