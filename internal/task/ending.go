package task

import (
	"context"
	"sync/atomic"
	"time"
)

// End gives a claimed task its final status, ends its context and wakes its
// waiters. It returns the state before.
func (t *Task) End(status Status, err error) State {
	if err != nil {
		t.Extra().err = err
	}
	// Only the claimant changes the status, so a sum does for a swap.
	step := uint64(status - t.Load().Status())
	before := State(atomic.AddUint64(&t.state, step) - step)
	if before.Has(watched) {
		t.announce()
	}
	return before
}

func (t *Task) announce() {
	x := t.extra.Load()
	x.mu.Lock()
	done, links, cause := x.done, x.links, x.cause
	x.links = nil
	s := x.signal.Load()
	x.mu.Unlock()

	if s != nil {
		s.close(first(cause, ErrReturned))
	}
	if done != nil {
		close(done)
	}
	if links != nil {
		for _, fn := range links.atEnd {
			fn()
		}
	}
}

// Result returns the error of a task that has ended, and nil before.
func (t *Task) Result() error {
	if !t.Load().Ended() {
		return nil
	}
	if x := t.extra.Load(); x != nil {
		return x.err
	}
	return nil
}

// closed belongs to no synctest bubble, so every bubble may receive from it.
var closed = func() chan struct{} {
	ch := make(chan struct{})
	close(ch)
	return ch
}()

// Finished returns a channel that is closed when t has ended.
func (t *Task) Finished() <-chan struct{} {
	if t.Load().Ended() {
		return closed
	}
	x := t.Extra()
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.done == nil {
		if t.Set(watched).Ended() {
			return closed
		}
		x.done = make(chan struct{})
	}
	return x.done
}

// link lets change edit t's links, unless t has ended.
func (t *Task) link(change func(*links)) bool {
	x := t.Extra()
	x.mu.Lock()
	defer x.mu.Unlock()
	if t.Set(watched).Ended() {
		return false
	}
	change(x.linked())
	return true
}

// AtEnd has fn called when t ends. It reports false, and does not call fn, if
// t has ended already.
func (t *Task) AtEnd(fn func()) bool {
	return t.link(func(l *links) { l.atEnd = append(l.atEnd, fn) })
}

// Notice ends t now if it has not started and never will.
func (t *Task) Notice() {
	if t.Load().Unclaimed() && t.Over() {
		t.Host.Expire(t)
	}
}

// Watch makes t end as soon as it is cancelled or expired, should that happen
// before it starts. Nobody pays for this until they wait.
func (t *Task) Watch() {
	t.Notice()
	if t.Load().Status() != Queued {
		return
	}
	t.link(func(l *links) {
		if l.expiring {
			return
		}
		l.expiring = true
		follow := func(ctx context.Context) {
			if ctx != nil && ctx.Done() != nil {
				stop := context.AfterFunc(ctx, t.Notice)
				l.atEnd = append(l.atEnd, func() { stop() })
			}
		}
		follow(t.Source())
		follow(t.Cancellation)
		if deadline := t.Spec.Deadline; !deadline.IsZero() {
			timer := time.AfterFunc(time.Until(deadline), t.Notice)
			l.atEnd = append(l.atEnd, func() { timer.Stop() })
		}
	})
}
