package executor

import (
	"fmt"
	"slices"
	"time"

	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/result"
)

// A wait for a task that is held by its key depends on all that are ahead of
// it, and so can be part of a cycle. Any later wait, on any executor, may close
// that cycle. Checking at each would slow every wait, so a key that is waited
// for checks itself, at growing intervals.
const (
	firstCycleCheck = time.Millisecond
	lastCycleCheck  = 128 * time.Millisecond
)

// wantKey follows want for a task that is held.
func (e *Executor) wantKey(t *task.Task) {
	k, shard := e.keys.lock(t.Spec)
	defer shard.mu.Unlock()
	if k != nil && k.holds(t) {
		e.watchKey(k, t)
	}
}

// holds reports whether t waits for k.
func (k *key) holds(t *task.Task) bool {
	state := t.Load()
	return state.Unclaimed() && state.Has(task.Held) && !hasStarted(t)
}

func hasStarted(t *task.Task) bool {
	history := t.History()
	return history != nil && history.Attempt.Load() > 0
}

func (k *key) isAwaited() bool {
	for len(k.awaited) > 0 && !k.holds(k.awaited[0]) {
		k.awaited[0] = nil
		k.awaited = k.awaited[1:]
	}
	return len(k.awaited) > 0
}

// watchKey notes that a task waits for t, which k holds.
func (e *Executor) watchKey(k *key, t *task.Task) {
	if k.withWaiters(); !k.isAwaited() {
		k.wanted = 0
	}
	if flags := t.Load() & (task.Wanted | task.Needed); flags&^k.wanted != 0 {
		k.wanted |= flags
		for _, holder := range k.holders {
			if holder.Want(flags).Ready() {
				e.wish(holder)
			}
		}
	}
	k.awaited = append(k.awaited, t)
	if k.watchdog == nil {
		e.checkKeyAfter(k, firstCycleCheck)
	}
}

func (e *Executor) checkKeyAfter(k *key, delay time.Duration) {
	k.watchdog = time.AfterFunc(delay, func() {
		next := min(2*delay, lastCycleCheck)
		defer func() {
			k.shard.mu.Lock()
			defer k.shard.mu.Unlock()
			if k.watchdog = nil; k.isAwaited() {
				e.checkKeyAfter(k, next)
			}
		}()
		k.passOnYield()
		for e.breakCycle(k) {
			next = firstCycleCheck
		}
	})
}

// passOnYield tells the waiters if a holder of k waits for any task at all.
func (k *key) passOnYield() {
	k.shard.mu.Lock()
	var awaited []*task.Task
	if slices.ContainsFunc(k.holders, func(t *task.Task) bool { return t.Load().Has(task.Yielded) }) {
		awaited = slices.Clone(k.awaited)
	}
	k.shard.mu.Unlock()
	for _, t := range awaited {
		t.MarkYielded()
	}
}

// breakCycle fails one task by which k waits for itself, if there is one. The
// graph changes while it is read, so only a cycle that is seen twice is real.
func (e *Executor) breakCycle(k *key) bool {
	first := findCycle(k)
	if first.victim == nil {
		return false
	}
	if second := findCycle(k); second.victim != first.victim || !slices.Equal(first.trail, second.trail) {
		return false
	}
	if !e.take(first.victim) {
		return false
	}
	err := fmt.Errorf("%w: the task needs key %q, whose holder waits for it", result.ErrDeadlock, k.name)
	e.finish(first.victim, ending{status: task.Failed, err: err, unrun: true}, new(seat))
	return true
}

// cycleSearch finds out what cannot end for as long as the key root is held.
type cycleSearch struct {
	root   *key
	victim *task.Task   // a task that root holds, and that its holders wait for
	trail  []*task.Task // the tasks that were found stuck
	free   map[*key]bool
	seen   map[*key]bool
	stuck  map[*task.Task]bool
	onPath map[*task.Task]int
}

// findCycle assumes that a key which it meets twice is stuck. When one turns
// out not to be, what followed from that is void, and it searches again.
func findCycle(root *key) *cycleSearch {
	free := map[*key]bool{}
	for {
		known := len(free)
		c := &cycleSearch{root: root, free: free, seen: map[*key]bool{}, stuck: map[*task.Task]bool{}, onPath: map[*task.Task]int{}}
		if !c.isKeyStuck(root) {
			return new(cycleSearch)
		}
		if len(free) == known {
			return c
		}
	}
}

func (c *cycleSearch) isKeyStuck(k *key) bool {
	if !c.free[k] && !c.seen[k] {
		c.seen[k] = true
		k.shard.mu.Lock()
		holders, limit := slices.Clone(k.holders), int(k.limit)
		k.shard.mu.Unlock()
		if len(holders) < limit || slices.ContainsFunc(holders, func(t *task.Task) bool { return !c.isStuck(t) }) {
			c.free[k] = true
		}
	}
	return !c.free[k]
}

func (c *cycleSearch) isStuck(t *task.Task) bool {
	stuck, seen := c.stuck[t]
	if seen {
		return stuck
	}
	switch state := t.Load(); {
	case state.Has(task.Node):
		stuck = slices.ContainsFunc(groupAt(t).unfinished(), c.isStuck)
	case state.Status() == task.Running:
		stuck = c.waitsForStuck(t)
	case state.Has(task.Held) && t.Key != "":
		stuck = c.isHeldByStuck(t)
	}
	if c.stuck[t] = stuck; stuck {
		c.trail = append(c.trail, t)
	}
	return stuck
}

func (c *cycleSearch) waitsForStuck(t *task.Task) bool {
	// Tasks that wait for each other with no key between are not ours to break.
	if c.onPath[t] > 1 {
		return false
	}
	c.onPath[t]++
	defer func() { c.onPath[t]-- }()
	return slices.ContainsFunc(t.Dependencies(), c.isStuck)
}

func (c *cycleSearch) isHeldByStuck(t *task.Task) bool {
	k, shard := hostOf(t).keys.lock(t.Spec)
	held := k != nil && k.holds(t)
	shard.mu.Unlock()
	if !held || !c.isKeyStuck(k) {
		return false
	}
	if k == c.root && c.victim == nil {
		c.victim = t
	}
	return true
}
