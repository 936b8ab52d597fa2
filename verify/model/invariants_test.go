package model_test

import (
	"errors"
	"slices"
	"time"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

// The guarantees, as a violation names them.
const (
	oneEnding    = "one ending"
	rightEnding  = "the right ending"
	contexts     = "contexts"
	noSilence    = "nothing is silent"
	theLimit     = "the limit holds"
	backpressure = "backpressure"
	nesting      = "nesting never deadlocks"
	promptness   = "cancellation is prompt"
	noStranding  = "no stranded task"
	keys         = "keys"
	shutdown     = "shutdown"
)

// The checks in this file hold during a run. All need world.mu.

// checkStart comes just before f's function runs.
func (f *frame) checkStart(info *executor.Info) {
	r, p := f.record, f.record.pool
	f.expect(!r.running && r.attempts <= r.Retries, oneEnding, "%v runs again", r)
	f.expect(r.attempts == 0 || r.exit != returns && r.exit != panics && r.exit != exits, rightEnding, "%v is retried after exit %q", r, r.exit)
	f.expect(r.refusal == nil && len(r.seen)+len(r.done) == 0, oneEnding, "%v starts after its end", r)
	f.expect(!p.stopped, shutdown, "%v starts after Shutdown", r)
	f.expect(r.group == nil || !r.group.closed, promptness, "%v starts after its group's end", r)
	f.expect(f.ctx.Value(valueKey{}) == r.value, contexts, "%v lacks its submitter's value", r)
	if r.Key != "" {
		f.checkKey()
	}
	if r.isCall() {
		id := taskID{p, info.TaskID}
		if r.group.tasks[id] { // a plain call in a task that has started already
			f.since = time.Now()
			return
		}
		r.group.tasks[id] = true
	}
	if !f.placed {
		return
	}
	running := p.count((*frame).isRunning)
	f.expect(running < p.limit(), theLimit, "%v starts while %d of %d run", r, running, p.limit())
	if r.Pin > 0 && p.Policy < pinningPolicies && !p.Faulty && !f.traits["resize"] && !f.traits["swap"] {
		f.expect(info.WorkerIndex == (r.Pin-1)%p.size, noStranding, "%v with affinity %d runs on worker %d", r, r.Pin, info.WorkerID)
	}
	if r.isUnawaited() {
		f.checkTurn()
	}
}

func (r *record) isUnawaited() bool { return r.isPosted() && r.Key == "" }

// checkTurn is for a task that no wait depends on, so only a free worker may run it.
func (f *frame) checkTurn() {
	r, p, now := f.record, f.record.pool, time.Now()
	paused := !p.pausedAt.IsZero() && p.pausedAt.Before(now) && p.Context().Err() == nil
	f.expect(!paused, theLimit, "%v starts during a pause", r)
	if f.traits["resize"] {
		return
	}
	if !f.traits["promise"] && !f.traits["blocking"] {
		others := p.count(func(other *frame) bool { return other.record.isUnawaited() })
		f.expect(others < p.size, nesting, "%v starts in a waiter's place", r)
	}
	if p.size == 1 && p.Queue == 0 && !p.Faulty {
		for _, other := range f.records {
			if other.pool == p && other.Priority > r.Priority && other.isQueued() && other.answeredAt.Before(now) {
				f.expect(false, noStranding, "%v starts ahead of the more urgent %v", r, other)
			}
		}
	}
}

func (f *frame) checkKey() {
	r, p := f.record, f.record.pool
	holders := 0
	for other := range f.frames {
		if o := other.record; o != nil && o.pool == p && o.Key == r.Key {
			holders++
		}
	}
	f.expect(holders < max(1, p.KeyLimit), keys, "%v starts while %d hold its key", r, holders)
	if p.KeyLimit > 1 {
		return
	}
	last := p.lastOfKey[r.Key]
	f.expect(r.attempts == 0 || last == r, keys, "%v lost its key between attempts", r)
	if last != nil && r.answered > 0 && (r.group == nil || !r.group.limited) {
		f.expect(last.began < r.answered, keys, "%v ran before %v, which was accepted first", last, r)
	}
	p.lastOfKey[r.Key] = r
}

// checkAnswer follows a submission. closing says whether a shutdown came before it.
func (r *record) checkAnswer(closing bool) {
	p, w := r.pool, r.pool.world
	if closing && r.from == nil && r.isPosted() && !r.AfterStop {
		w.expect(r.refusal != nil, shutdown, "%v was accepted after Shutdown", r)
	}
	switch {
	case r.refusal == nil:
	case errors.Is(r.refusal, result.ErrQueueFull):
		interrupted := r.from != nil && (r.from.isMortal() || w.traits[exits])
		w.expect(p.WhenFull == executor.Reject || interrupted, backpressure, "%v was refused: %v", r, r.refusal)
	case errors.Is(r.refusal, result.ErrShutdown):
		own := r.from != nil && r.from.pool == p
		w.expect(p.closing && !own || p.aborted || r.isMortal(), shutdown, "%v was refused: %v", r, r.refusal)
	}
}

// checkRest is for a moment when every goroutine is blocked.
func (w *world) checkRest() {
	for f := range w.frames {
		if r := f.awaited; f.op == "Get" && r != nil {
			w.expect(f.waitCtx == nil || f.waitCtx.Err() == nil, promptness, "Get of %v outlasts its context", r)
			w.expect(!r.cancelled || r.running, promptness, "%v still waits for the cancelled %v", f.record, r)
		}
	}
	for _, p := range w.pools {
		stats := p.Stats()
		p.checkWorkers(&stats)
		p.checkRoom(&stats)
	}
}

func (p *pool) checkWorkers(stats *executor.Stats) {
	w := p.world
	if p.NoStealing || p.Rated || stats.Paused {
		return
	}
	queued := !w.traits["pin"] && slices.ContainsFunc(stats.PerWorker, func(s executor.WorkerStats) bool { return s.Pending > 0 }) ||
		slices.ContainsFunc(w.records, func(r *record) bool { return r.pool == p && r.Pin == 0 && r.isQueued() })
	// The task of a loop may hold a place while none of its calls runs.
	holders := p.loops + p.count(func(f *frame) bool { return !f.waiting || f.op != "blocking" && f.op != "promise" })
	w.expect(!queued || holders >= p.size, noStranding, "a task is queued while %d of %d workers are in use", holders, p.size)
}

func (p *pool) checkRoom(stats *executor.Stats) {
	w := p.world
	hasRoom := slices.ContainsFunc(stats.PerWorker, func(s executor.WorkerStats) bool { return s.Pending < p.Capacity })
	for f := range w.frames {
		if r := f.awaited; f.op == "submission" && r != nil && r.pool == p && r.attempts == 0 && r.goesStraightIn() && r.Pin == 0 {
			w.expect(!hasRoom, backpressure, "%v is blocked while a queue has room", r)
		}
	}
	if w.traits["resize"] {
		return
	}
	outside := 0
	for _, r := range w.records {
		if r.pool == p && r.from == nil && r.isQueued() {
			outside++
		}
	}
	w.expect(outside <= p.size*p.Capacity, backpressure, "%d tasks of clients are queued", outside)
}
