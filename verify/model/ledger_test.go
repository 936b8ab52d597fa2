package model_test

import (
	"context"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/heddle/heddle/result"
)

// The checks in this file hold once every pool has shut down. All need world.mu.

func (w *world) checkLedger() {
	for _, r := range w.records {
		w.expect(r.ctx == nil || r.isCall() || r.ctx.Err() != nil, contexts, "the context of %v outlives it", r)
		if !r.isCall() {
			r.checkViews()
		}
	}
	for _, p := range w.pools {
		p.checkStats()
		p.checkReports()
	}
}

// knownAccepted is true where the way of submitting says so.
func (r *record) knownAccepted() bool {
	return r.attempts > 0 || (r.isPosted() || r.via == "enqueue") && r.answered > 0 && r.refusal == nil
}

// checkViews compares what the future, the observer and OnDone say of r.
func (r *record) checkViews() {
	w, views := r.pool.world, r.seen
	w.expect(!r.pool.Watched || len(views) == 1, oneEnding, "%v was observed to end %d times", r, len(views))
	if r.future != nil {
		status := r.future.Status()
		if w.expect(status.Final(), oneEnding, "%v stays %v", r, status); !status.Final() {
			return
		}
		value, err := r.future.Get(context.Background())
		if r.via != "enqueue" && (err == nil || errors.Is(err, result.ErrLate)) {
			w.expect(value == r.id+1, rightEnding, "%v has the value %d", r, value)
		}
		views = append(views, ending{status, err})
	}
	if r.knownAccepted() {
		w.expect(!r.OnDone || len(r.done) == 1, oneEnding, "OnDone of %v was called %d times", r, len(r.done))
		w.expect(r.attempts > 0 || !r.Dedicated && (r.isMortal() || r.Key != "" && !r.isPosted()), oneEnding, "%v was accepted and never ran", r)
	}
	w.expect(r.refusal == nil || len(r.done)+r.attempts == 0, oneEnding, "%v was refused and still ended", r)
	for _, view := range views {
		w.expect(view.status == views[0].status && errors.Is(view.err, views[0].err), oneEnding, "%v ended as both %v and %v", r, view, views[0])
		w.expect(len(r.done) == 0 || errors.Is(r.done[0], view.err), oneEnding, "OnDone of %v got %v, not %v", r, r.done, view.err)
		w.expect(r.mayEndAs(view), rightEnding, "%v ended %v (%v) after %d runs and exit %q", r, view.status, view.err, r.attempts, r.exit)
	}
}

func (r *record) mayEndAs(e ending) bool {
	cutOff := r.isMortal() && (e.status == result.Cancelled && errors.Is(e.err, context.Canceled) ||
		e.status == result.TimedOut && errors.Is(e.err, context.DeadlineExceeded))
	late := errors.Is(e.err, result.ErrLate)
	_, panicked := errors.AsType[*result.PanicError](e.err)
	switch {
	case r.attempts == 0:
		return cutOff && !late || e.status == result.Rejected && errors.Is(e.err, result.ErrRejected) ||
			e.status == result.Failed && r.Key != "" && errors.Is(e.err, result.ErrDeadlock)
	case r.exit == panics:
		return e.status == result.Failed && panicked && errors.Is(e.err, fault{r})
	case r.exit == exits:
		return e.status == result.Failed && panicked && errors.Is(e.err, result.ErrGoexit)
	case r.exit == fails && r.attempts <= r.Retries:
		return cutOff || e.status == result.Failed && r.isMortal() && errors.Is(e.err, fault{r})
	case r.exit == fails:
		return e.status == result.Failed && errors.Is(e.err, fault{r})
	case r.exit == passesOn:
		return cutOff && !late
	}
	return cutOff && late || e.status == result.Completed && e.err == nil && !r.late
}

func (p *pool) checkStats() {
	w, s := p.world, p.Stats()
	w.expect(s.Pending+s.Active+s.Blocked+s.Keys == 0, oneEnding, "%d pending, %d active, %d blocked and %d keys remain", s.Pending, s.Active, s.Blocked, s.Keys)
	hasHelpers := w.traits["loop"] || w.traits["join"]
	w.expect(s.Submitted == p.submissions || hasHelpers && s.Submitted > p.submissions, oneEnding, "Submitted is %d, not %d", s.Submitted, p.submissions)
	var sum uint64
	for status, count := range map[result.Status]uint64{
		result.Completed: s.Completed, result.Failed: s.Failed, result.Cancelled: s.Cancelled, result.TimedOut: s.TimedOut, result.Rejected: s.Rejected,
	} {
		sum += count
		w.expect(!p.Watched || count == p.observed[status], oneEnding, "Stats has %d %v, and the observer %d", count, status, p.observed[status])
	}
	w.expect(sum == s.Submitted, oneEnding, "%d submissions have %d endings", s.Submitted, sum)
}

var droppedTogether = regexp.MustCompile(`(\d+) posted tasks were dropped`)

func (p *pool) checkReports() {
	w, dropped, faults := p.world, 0, map[*record]int{}
	for _, err := range p.reports {
		if match := droppedTogether.FindStringSubmatch(err.Error()); match != nil {
			count, _ := strconv.Atoi(match[1])
			dropped += count
		} else if strings.Contains(err.Error(), " was dropped: ") {
			dropped++
		} else if f, ok := errors.AsType[fault](err); ok && !errors.Is(err, context.Canceled) {
			faults[f.record]++
		}
	}
	unrun, unfinished := 0, 0
	for _, r := range w.records {
		switch {
		case r.pool != p:
		case r.attempts == 0:
			if r.isPosted() && r.knownAccepted() {
				unrun++
			}
		case r.isPosted() && r.exit != panics && r.attempts <= r.Retries: // it may have been dropped between attempts
			unfinished++
		case r.exit == panics, r.exit == fails && r.isPosted():
			w.expect(faults[r] == 1, noSilence, "exit %q of %v was reported %d times", r.exit, r, faults[r])
		default:
			w.expect(faults[r] == 0, noSilence, "%v was reported, though its error has a receiver", r)
		}
	}
	w.expect(unrun <= dropped && dropped <= unrun+unfinished, noSilence, "%d posted tasks never ran, and %d were reported", unrun, dropped)
}
