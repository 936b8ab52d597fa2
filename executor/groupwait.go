package executor

import (
	"cmp"
	"slices"

	"github.com/heddle/heddle/internal/task"
)

// Wait returns the group's error once every member has ended, and closes it.
func (g *group) Wait() error {
	returned := false
	defer func() {
		if !returned { // a task that ran here called Goexit, and the others must not outlive this stack
			_ = g.Wait()
		}
	}()
	if g.kind == scopeGroup || g.kind == rootGroup {
		g.takePart()
	}
	first, cancelled, err := g.awaitMembers()
	if returned = true; first {
		g.close(err, cancelled)
	}
	return err
}

// awaitMembers reports whether this call is the first to see the group end.
func (g *group) awaitMembers() (first, cancelled bool, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for g.pending.Load() > 0 {
		if g.kind >= forkCrew || g.lostItsRoot() {
			g.awaitCrew()
		} else {
			g.block()
		}
	}
	first = !g.closed
	g.closed, g.members, g.tried, g.firstFew = true, nil, 0, [2]*task.Task{}
	if g.terms != nil {
		g.slab.Release()
	}
	if g.failures == nil {
		return first, false, nil
	}
	return first, len(g.failures.errs) == 0, g.failures.err()
}

// lostItsRoot reports whether another worker runs the root that a task waits for.
// That task then helps as a crew's owner does, or its place would stand idle. It
// needs mu.
func (g *group) lostItsRoot() bool {
	if g.kind != rootGroup || g.owner() == nil {
		return false
	}
	root := g.members[0]
	return root.Load().Status() == task.Running && root.Retry == nil
}

func (g *group) close(err error, cancelled bool) {
	status := task.Completed
	if err != nil {
		if status = task.Failed; cancelled {
			status = skipped(g.node).status
		}
	}
	g.node.End(status, nil)
	if g.kind == scopeGroup && g.ex.Observed() {
		g.ex.observeScopeEnd(g.node, status, err)
	}
}

// owner returns the running task that made the group, or nil.
func (g *group) owner() *task.Task {
	if t := g.node.Owner(); t != nil && t.Load().Status() == task.Running {
		return t
	}
	return nil
}

// takePart runs the members that have not started, in the owner's place or in
// an idle one.
func (g *group) takePart() {
	e, v := g.ex, new(visit)
	if g.pending.Load() == 0 || e.inline || !e.sit(v, g.owner()) {
		return
	}
	defer e.rise(v)
	var buffer [16]*task.Task
	for batch := g.untried(buffer[:0]); len(batch) > 0; batch = g.untried(batch[:0]) {
		for _, t := range batch {
			if e.runIfReady(t, v); v.place == nil || e.attention.Load() {
				return
			}
		}
	}
}

// untried fills batch with the next members for the waiter to try.
func (g *group) untried(batch []*task.Task) []*task.Task {
	g.mu.Lock()
	rest, ranked := g.members[g.tried:], g.ranked
	if !ranked {
		rest = rest[:min(len(rest), cap(batch))]
	}
	g.tried += len(rest)
	batch = append(batch, rest...)
	g.mu.Unlock()
	if ranked {
		slices.SortStableFunc(batch, func(a, b *task.Task) int { return cmp.Compare(b.Priority, a.Priority) })
	}
	return batch
}

// block waits until the group changes or is cancelled. It needs mu, and
// releases it meanwhile. It may return early.
func (g *group) block() {
	owner, changed := g.owner(), g.nextChange()
	// The first wait tends to the members there are; Go does so for later ones.
	over := g.node.Over()
	var members []*task.Task
	if !g.watched.Swap(true) || over && !g.swept {
		members = slices.Clone(g.members)
	}
	wanted := g.ex.wantOf(owner)
	g.wanted, g.swept = g.wanted|wanted, over
	g.mu.Unlock()
	defer g.mu.Lock()

	for _, t := range members {
		if watchMember(t); owner != nil {
			g.ex.want(t, wanted)
		}
	}
	if g.pending.Load() == 0 {
		return
	}
	var cancelled <-chan struct{}
	if !over {
		cancelled = g.node.Done()
	}
	if owner != nil {
		defer owner.DependOn(g.node)()
	}
	g.ex.waitFor(owner, g.node, changed, cancelled)
}

// nextChange needs mu.
func (g *group) nextChange() <-chan struct{} {
	if g.changed == nil {
		g.changed = make(chan struct{})
	}
	return g.changed
}

func (g *group) signal() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.signalLocked()
}

func (g *group) signalLocked() {
	if g.changed != nil {
		close(g.changed)
		g.changed = nil
	}
}
