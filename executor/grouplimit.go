package executor

import (
	"context"

	"github.com/heddle/heddle/internal/ring"
	"github.com/heddle/heddle/internal/task"
)

// A member past a scope's limit waits in the scope's backlog, and is submitted
// when another ends. The scope's owner waits with it, which bounds the backlog.
// A task of the scope must not: it may be the one that has to end.

// limiter is under its group's mu.
type limiter struct {
	limit, admitted int
	backlog         ring.Ring[*task.Task]
	releasing       bool
}

func (l *limiter) isFull() bool { return l.admitted >= l.limit }

// applyLimit reports whether t, a new member, went to the backlog. It needs mu,
// and releases it while it waits.
func (g *group) applyLimit(ctx context.Context, t *task.Task, valid bool) (held bool) {
	if t.Dedicated {
		return false
	}
	isFull := func() bool { return valid && g.limiter.isFull() && !g.node.Over() }
	for isFull() && task.Nearest(ctx) == g.node.Parent() {
		g.block()
	}
	if !isFull() {
		g.limiter.admitted++
		return false
	}
	g.limiter.backlog.Push(t)
	return true
}

// releaseNext follows the end of t. A member that is released may end at once,
// so a loop does the work, where recursion would use a frame for each.
func (g *group) releaseNext(t *task.Task) {
	if t.Dedicated {
		return
	}
	g.mu.Lock()
	g.limiter.admitted--
	nested := g.limiter.releasing
	g.limiter.releasing = true
	g.mu.Unlock()
	if !nested {
		g.releaseAll()
	}
}

func (g *group) releaseAll() {
	finished := false
	defer func() {
		if !finished { // a member that ran here called Goexit
			g.releaseAll()
		}
	}()
	for t := g.nextInBacklog(); t != nil; t = g.nextInBacklog() {
		g.launch(t, t, g.ex.lane(), true)
	}
	finished = true
}

func (g *group) nextInBacklog() *task.Task {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.limiter.backlog.Len() == 0 || g.limiter.isFull() {
		g.limiter.releasing = false
		if !g.limiter.isFull() {
			g.signalLocked()
		}
		return nil
	}
	g.limiter.admitted++
	return g.limiter.backlog.PopFront()
}
