package executor

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/heddle/heddle/internal/task"
)

// A key lets one task at a time into the workers' queues, and the next only
// when that one has started. So its tasks start in order whatever their
// priorities, and keys take turns however high their limits are.

// openKey returns the key of spec, made if need be, with its shard locked.
func (e *Executor) openKey(spec *task.Spec) *key {
	k, shard := e.keys.lock(spec)
	if k != nil {
		return k
	}
	limit, bound := 1, e.config.QueueCapacity
	if e.config.KeyLimit != nil {
		shard.mu.Unlock()
		limit, bound = e.askKeyLimit(spec.Key)
		shard.mu.Lock()
		if k = shard.find(spec); k != nil {
			return k
		}
	}
	k = shard.add(spec)
	if k.limit = int32(min(limit, math.MaxInt32)); k.bound != bound {
		k.bound = bound
	}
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
		k := e.openKey(t.Spec)
		switch {
		case !e.isOpenTo(s):
			e.advance(k, nil)
			return closed, true
		case k.waiting == 0 && !k.hasTickets() && e.mayLetThrough(k):
			k.letThrough(t)
			s.hasKey = true
			k.shard.mu.Unlock()
		case s.forced || k.hasRoom() && !k.hasTickets():
			e.hold(k, t)
			e.advance(k, nil)
			return accepted, true
		case e.fullAction(s) == Block:
			ticket := e.newTicket(s, &k.shard.mu)
			ticket.key = k
			ticket.join(&k.withWaiters().tickets)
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
	if k.starting != nil || len(k.holders) >= int(k.limit) || k.waiters != nil && k.timer != nil {
		return false
	}
	wait := e.askRate(k.name)
	if wait > 0 {
		k.withWaiters().timer = time.AfterFunc(wait, func() {
			k.shard.mu.Lock()
			k.timer = nil
			e.advance(k, nil)
		})
	}
	return wait <= 0
}

// hold accepts t into k's backlog.
func (e *Executor) hold(k *key, t *task.Task) {
	lane := e.countHeld()
	lane.mu.Lock()
	now, weight := e.sample(&lane.samplers.held, 1, k.backlog.Len)
	lane.mu.Unlock()
	stamp(t, now, weight)
	k.backlog.Push(t)
	k.waiting++
	if t.Move(task.Queued, 0, task.Held).Has(task.Wanted) {
		e.watchKey(k, t)
	}
}

// advance does whatever a change to k allows, and unlocks its shard. The task
// that it lets through goes to a queue or, if it may, straight to heir.
func (e *Executor) advance(k *key, heir *seat) {
	next := e.nextOf(k, heir)
	if k.waiters != nil {
		if e.redeemTickets(k); next == nil {
			next = e.nextOf(k, heir)
		}
		if next != nil && k.isAwaited() {
			next.Set(k.wanted)
		}
	}
	if len(k.holders) == 0 && k.waiting == 0 {
		k.close()
	}
	k.shard.mu.Unlock()
	if next != nil && (heir == nil || heir.sequel != next) {
		e.requeue(next)
	}
}

func (e *Executor) redeemTickets(k *key) {
	for k.hasRoom() && k.hasTickets() {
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
}

// nextOf takes the next task of k's backlog, if that may go to the workers.
func (e *Executor) nextOf(k *key, heir *seat) *task.Task {
	for k.backlog.Len() > 0 {
		t := k.backlog.At(0)
		if t.Load().Unclaimed() && !e.mayLetThrough(k) {
			return nil
		}
		k.backlog.PopFront()
		if heir != nil && t.Plain && e.bequeath(t, heir) || e.take(t) {
			k.depart()
			k.letThrough(t)
			return t
		}
	}
	return nil
}

func (e *Executor) keyStarted(t *task.Task) {
	if e.config.KeyLimit == nil { // the next must wait for t's end anyway
		return
	}
	k, _ := e.keys.lock(t.Spec)
	k.starting = nil
	e.advance(k, nil)
}

// keyEnded takes t, which ended in state and in seat, out of its key.
func (e *Executor) keyEnded(t *task.Task, state task.State, seat *seat) {
	k, shard := e.keys.lock(t.Spec)
	if k == nil { // t was refused before it came to its key
		shard.mu.Unlock()
		return
	}
	if i := slices.Index(k.holders, t); i >= 0 {
		last := len(k.holders) - 1
		k.holders[i], k.holders[last] = k.holders[last], nil
		if k.holders = k.holders[:last]; k.starting == t {
			k.starting = nil
		}
	} else if state.Has(task.Held) {
		k.depart()
		if k.backlog.Len() > 2*int(k.waiting)+tidySlack {
			k.backlog.DeleteFunc(func(t *task.Task) bool { return !t.Load().Unclaimed() })
		}
	}
	if k.waiting == 0 || state.Has(task.Member) || !e.hasTurnLeft(seat) {
		seat = nil
	}
	e.advance(k, seat)
}
