package executor

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/heddle/heddle/internal/task"
)

// fork is a call that other workers may make. It costs no allocation until one
// does.
type fork struct {
	ctx   context.Context
	fn    task.Func
	owner *task.Task // nil once it is withdrawn
	crew  *group     // the tasks that were made of it
	left  int        // how many more may be
}

// forks is the stack of open forks of the tasks that started on one worker.
// Thieves take the oldest, which in a recursion is the largest.
type forks struct {
	open  atomic.Bool // some fork has calls left
	ample atomic.Bool // at least ampleForks have

	mu    sync.Mutex
	stack []fork
	count int // forks with calls left
}

func (fs *forks) push(f *fork) (slot int) {
	fs.mu.Lock()
	slot = len(fs.stack)
	fs.stack = append(fs.stack, *f)
	fs.recount(1)
	fs.mu.Unlock()
	return slot
}

// withdraw closes a fork. Goroutines may share a stack, so it need not be on top.
func (fs *forks) withdraw(slot int) (crew *group) {
	fs.mu.Lock()
	f := &fs.stack[slot]
	if f.left > 0 {
		fs.recount(-1)
	}
	crew, *f = f.crew, fork{}
	top := len(fs.stack)
	for top > 0 && fs.stack[top-1].owner == nil {
		top--
	}
	if fs.stack = fs.stack[:top]; top == 0 && cap(fs.stack) > keptBuffer {
		fs.stack = nil
	}
	fs.mu.Unlock()
	return crew
}

// ampleForks is how many open forks are enough while no worker is free. One
// that comes free takes the oldest, so the small ones above need not be listed.
const ampleForks = 4

func (fs *forks) recount(change int) {
	fs.count += change
	setFlag(&fs.open, fs.count > 0)
	setFlag(&fs.ample, fs.count >= ampleForks)
}

// stealFork makes a running task of an open fork, for thief. With a non-nil
// under, it takes only a fork that under's waiter depends on.
func (e *Executor) stealFork(thief *worker, under *group) (t *task.Task) {
	all := e.team.Load().all
	e.backlog.Around(thief.id, len(all), func(index int) bool {
		if w := all[index]; w.forks.open.Load() {
			t = e.takeFork(&w.forks, under)
		} else if e.config.NoStealing {
			e.confirmBacklog(w)
		}
		return t == nil
	})
	if t != nil {
		thief.direct.Add(1)
		thief.steals.Add(1)
		t.Move(task.Running, thief.id, 0)
	}
	return t
}

func (e *Executor) takeFork(fs *forks, under *group) *task.Task {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	for i := range fs.stack {
		f := &fs.stack[i]
		if f.left == 0 || under != nil && !descends(f.owner, under.node) {
			continue
		}
		if f.left--; f.left == 0 {
			fs.recount(-1)
		}
		if f.crew == nil {
			f.crew = e.newGroup(f.ctx, forkCrew)
		}
		return e.newHelper(f)
	}
	return nil
}

func (e *Executor) newHelper(f *fork) *task.Task {
	t := task.New(f.fn)
	options := task.Options{Priority: f.owner.Priority, Flags: f.owner.Flags}
	if f.crew.kind == spreadCrew {
		options.Name = f.owner.Name
	}
	e.specify(t, e.specFor(&options))
	t.Set(t.Inherit(f.crew.node) | task.Member)
	f.crew.mu.Lock()
	defer f.crew.mu.Unlock()
	f.crew.enrol(t)
	return t
}

func isHelper(t *task.Task) bool { return t.Load().Has(task.Member) && groupOf(t).kind >= forkCrew }

// maxAncestors bounds a walk up the parents. Giving up costs only parallelism.
const maxAncestors = 64

func descends(t, ancestor *task.Task) bool {
	for range maxAncestors {
		if t == nil || t == ancestor {
			break
		}
		t = t.Parent()
	}
	return t == ancestor
}

// feedAncestor wakes the nearest waiter that could run a fork of t.
func feedAncestor(t *task.Task) {
	for steps := 0; t != nil && steps < maxAncestors; t, steps = t.Parent(), steps+1 {
		if !t.Load().Has(task.Node) {
			continue
		}
		if g := groupAt(t); g.hungry.Load() && g.hungry.CompareAndSwap(true, false) {
			g.signal()
			return
		}
	}
}

// awaitCrew runs one fork of the crew's helpers in the owner's place, or blocks
// until there may be one. Without this, a worker whose half was the shorter
// would stand still. It needs mu, and releases it meanwhile.
func (g *group) awaitCrew() {
	e, owner := g.ex, g.owner()
	g.hungry.Store(true)
	e.hungry.Add(1)
	changed := g.nextChange()
	g.watched.Store(true)
	g.mu.Unlock()
	defer g.mu.Lock()

	if owner != nil {
		defer owner.DependOn(g.node)()
		if g.runForkFor(owner) {
			return
		}
	}
	if g.pending.Load() > 0 {
		e.waitFor(owner, g.node, changed, nil)
	}
	g.feed()
}

func (g *group) runForkFor(owner *task.Task) (ran bool) {
	e, v := g.ex, new(visit)
	if !e.sit(v, owner) {
		return false
	}
	defer e.rise(v)
	t := e.stealFork(v.place, g)
	if t != nil {
		g.feed()
		e.run(t, &v.seat)
	}
	return t != nil
}

func (g *group) feed() {
	g.hungry.Store(false)
	g.ex.hungry.Add(-1)
}
