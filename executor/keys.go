package executor

import (
	"container/list"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/heddle/heddle/internal/ring"
	"github.com/heddle/heddle/internal/task"
)

// A key lets one task at a time into the workers' queues, and the next only
// when that one has started. So its tasks start in order whatever their
// priorities, and keys take turns however high their limits are.

// key is a key that has tasks. It is under its shard's mu.
type key struct {
	name         string
	shard        *keyShard
	limit, bound int

	holders     []*task.Task // let through, and not ended
	firstHolder [1]*task.Task
	starting    *task.Task            // the holder that has not started
	backlog     ring.Ring[*task.Task] // held tasks, and some that have ended
	waiting     int                   // held tasks
	tickets     list.List
	timer       *time.Timer // set while it waits for a token

	awaited  []*task.Task // held tasks that a task waits for
	wanted   task.State   // their flags, which pass to the tasks ahead of them
	watchdog *time.Timer

	departures atomic.Uint64
}

// openKey returns the key with this name, made if need be, with its shard locked.
func (e *Executor) openKey(name string) *key {
	k, shard := e.keys.lock(name)
	if k != nil {
		return k
	}
	limit, bound := 1, e.config.QueueCapacity
	if e.config.KeyLimit != nil {
		shard.mu.Unlock()
		limit, bound = e.askKeyLimit(name)
		shard.mu.Lock()
		if k = shard.find(name); k != nil {
			return k
		}
	}
	k = shard.add(name)
	k.limit, k.bound = limit, bound
	return k
}

func (e *Executor) askKeyLimit(name string) (limit, bound int) {
	e.guard(context.Background(), func() string { return "Config.KeyLimit" }, func() { limit, bound = e.config.KeyLimit(name) })
	if limit < 0 || bound < 0 {
		e.fault("Config.KeyLimit", fmt.Errorf("it returned %d and %d for key %q; neither may be negative", limit, bound, name))
	}
	if bound <= 0 {
		bound = e.config.QueueCapacity
	}
	return max(limit, 1), bound
}

// enterKey lets a task through to the workers, or reports that it has answered.
func (e *Executor) enterKey(s *submission) (result answer, answered bool) {
	t := s.task
	for swept := false; !s.hasKey; swept = true {
		k := e.openKey(t.Key)
		switch {
		case !e.isOpenTo(s):
			e.advance(k)
			return closed, true
		case k.waiting == 0 && k.tickets.Len() == 0 && e.mayLetThrough(k):
			k.letThrough(t)
			s.hasKey = true
			k.shard.mu.Unlock()
		case s.forced || k.waiting < k.bound && k.tickets.Len() == 0:
			e.hold(k, t)
			e.advance(k)
			return accepted, true
		case e.fullAction(s) == Block:
			ticket := e.newTicket(s, &k.shard.mu)
			ticket.key = k
			ticket.join(&k.tickets)
			k.shard.mu.Unlock()
			return e.awaitRoom(ticket, s), true
		default:
			k.shard.mu.Unlock()
			if swept || !e.sweep() {
				return noRoom, true
			}
		}
	}
	return accepted, false
}

// mayLetThrough takes the key's token if it returns true.
func (e *Executor) mayLetThrough(k *key) bool {
	if k.starting != nil || len(k.holders) >= k.limit || k.timer != nil {
		return false
	}
	wait := e.askRate(k.name)
	if wait > 0 {
		k.timer = time.AfterFunc(wait, func() {
			k.shard.mu.Lock()
			k.timer = nil
			e.advance(k)
		})
	}
	return wait <= 0
}

func (k *key) letThrough(t *task.Task) {
	k.starting = t
	k.holders = append(k.holders, t)
}

// hold accepts t into k's backlog.
func (e *Executor) hold(k *key, t *task.Task) {
	if count := e.lobby.in[unpinned].Add(1); e.lobby.queued() <= longQueue {
		stamp(t, e.now(), 1)
	} else if count%sampleEvery == 0 {
		stamp(t, e.now(), sampleEvery)
	}
	k.backlog.Push(t)
	k.waiting++
	if t.Move(task.Queued, 0, task.Held).Has(task.Wanted) {
		e.watchKey(k, t)
	}
}

// advance does whatever a change to k allows, and unlocks its shard. It returns
// the task that it let through, or nil.
func (e *Executor) advance(k *key) (next *task.Task) {
	next = e.nextOf(k)
	for k.waiting < k.bound && k.tickets.Len() > 0 {
		switch ticket := ticketIn(k.tickets.Front()); {
		case !e.isOpenTo(&ticket.submission):
			ticket.answer(closed)
		case ticket.hasLapsed():
			ticket.answer(expired)
		default:
			e.hold(k, ticket.submission.task)
			ticket.answer(accepted)
		}
	}
	if next == nil {
		next = e.nextOf(k)
	}
	if next != nil && k.isAwaited() {
		next.Set(k.wanted)
	}
	if len(k.holders) == 0 && k.waiting == 0 {
		k.close()
	}
	k.shard.mu.Unlock()
	if next != nil {
		e.requeue(next)
	}
	return next
}

// nextOf takes the next task of k's backlog, if that may go to the workers.
func (e *Executor) nextOf(k *key) *task.Task {
	for k.backlog.Len() > 0 {
		t := k.backlog.At(0)
		if t.Load().Unclaimed() && !e.mayLetThrough(k) {
			return nil
		}
		k.backlog.PopFront()
		if e.take(t) {
			k.waiting--
			k.departures.Add(1)
			k.letThrough(t)
			return t
		}
	}
	return nil
}

func (k *key) close() {
	for _, timer := range []*time.Timer{k.timer, k.watchdog} {
		if timer != nil {
			timer.Stop()
		}
	}
	k.shard.remove(k)
}

func (e *Executor) keyStarted(t *task.Task) {
	if e.config.KeyLimit == nil { // the next must wait for t's end anyway
		return
	}
	k, _ := e.keys.lock(t.Key)
	k.starting = nil
	e.advance(k)
}

// keyEnded takes t, which ended in state, out of its key. It returns the task
// that goes next, or nil.
func (e *Executor) keyEnded(t *task.Task, state task.State) *task.Task {
	k, shard := e.keys.lock(t.Key)
	if k == nil { // t was refused before it came to its key
		shard.mu.Unlock()
		return nil
	}
	if i := slices.Index(k.holders, t); i >= 0 {
		k.holders = slices.Delete(k.holders, i, i+1)
		if k.starting == t {
			k.starting = nil
		}
	} else if state.Has(task.Held) {
		k.waiting--
		k.departures.Add(1)
		if k.backlog.Len() > 2*k.waiting+tidySlack {
			k.backlog.DeleteFunc(func(t *task.Task) bool { return !t.Load().Unclaimed() })
		}
	}
	return e.advance(k)
}
