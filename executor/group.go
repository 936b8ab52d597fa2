package executor

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/heddle/heddle/internal/task"
)

type groupKind uint8

const (
	scopeGroup groupKind = iota // a user's scope
	rootGroup                   // the one task of a Spread
	forkCrew                    // the helper of a Fork, which must run
	spreadCrew                  // the helpers of a Spread, which need not
)

// group is tasks that share a context and are waited for together.
type group struct {
	record task.Record
	node   *task.Task // the context, in record; its Body is the group
	ex     *Executor
	*terms // nil unless it is a user's scope

	pending atomic.Int64 // members that have not ended; it grows only under mu
	watched atomic.Bool  // a waiter has blocked
	hungry  atomic.Bool  // the waiter of a crew would run a fork
	kind    groupKind

	// Under mu.
	ranked   bool // some member has a priority
	swept    bool // a waiter has ended the queued members of the cancelled group
	closed   bool
	tried    int // the waiter has tried to run members[:tried]
	mu       sync.Mutex
	members  []*task.Task  // the unfinished ones, and some others
	wanted   task.State    // what the tasks that have blocked on the group flag its members with
	changed  chan struct{} // closed when a wait may be over
	failures *failures     // nil until there is one
	firstFew [2]*task.Task
}

// terms is what only a user's scope has.
type terms struct {
	spec      *task.Spec // of a member with no options of its own, if that needs no more than goBare
	options   []Option
	keepGoing bool
	limiter   *limiter  // nil: no limit
	slab      task.Slab // under the group's mu
}

var errGroupClosed = errors.New("heddle: Go was called after the scope's Wait had returned")

func (*group) Run(context.Context) error { return nil }
func (*group) Code() uintptr             { return 0 }
func (*group) Drop()                     {}

func groupAt(node *task.Task) *group {
	g, _ := node.Body.(*group)
	return g
}

func groupOf(member *task.Task) *group { return groupAt(member.Parent()) }

func (e *Executor) newGroup(ctx context.Context, kind groupKind) *group {
	return e.openGroup(ctx, &group{kind: kind})
}

func (e *Executor) openGroup(ctx context.Context, g *group) *group {
	g.ex, g.members = e, g.firstFew[:0]
	g.node = g.record.Open(nil, g)
	g.node.Spec = e.blank
	g.node.Init((task.Node | g.node.Inherit(ctx)).At(task.Running, 0))
	setFlag(&e.mortal, true)
	return g
}

func (e *Executor) newScope(ctx context.Context, config task.GroupConfig) *group {
	both := &struct {
		group
		own terms
	}{own: terms{options: config.Options, keepGoing: config.KeepGoing}}
	both.terms = &both.own
	g := e.openGroup(ctx, &both.group)
	if config.Limit > 0 {
		g.limiter = &limiter{limit: config.Limit}
	} else if spec, err := e.specOf(g.options); err == nil && spec.Simple {
		g.spec = spec
	}
	if e.Observed() {
		e.observeScopeStart(g.node, config.Name)
	}
	return g
}

func (g *group) isLimited() bool { return g.terms != nil && g.limiter != nil }

func (g *group) Context() context.Context { return g.node }

func (g *group) Cancel(cause error) { g.node.Stop(cause) }

// Go submits fn as a member. ctx says who is calling, and gives the values.
func (g *group) Go(ctx context.Context, fn func(context.Context) error, opts []Option) {
	if len(opts) == 0 && g.spec != nil && ctx != nil && fn != nil && g.goBare(ctx, fn) {
		return
	}
	if len(opts) == 0 {
		opts = g.options
	} else if len(g.options) > 0 {
		opts = slices.Concat(g.options, opts)
	}
	g.submit(ctx, task.New(fn), opts)
}

// goBare is submit for a member with no options in a scope with no limit.
// Making the record under mu lets it come from the group's slab.
func (g *group) goBare(ctx context.Context, fn task.Func) bool {
	if g.node.Over() {
		return false
	}
	g.mu.Lock()
	if g.closed {
		g.mu.Unlock()
		return false
	}
	e, t := g.ex, g.slab.New(ctx, g.spec, g.node, fn)
	flags := g.node.ChildFlags() | task.Member | g.wanted
	g.enrol(t)
	lane := e.lane()
	w := e.joinRun(lane, 0, true)
	if w == nil {
		t.Init(flags)
		g.mu.Unlock()
		g.launch(ctx, t, lane, false)
		return true
	}
	w.appendFresh(t, flags)
	g.mu.Unlock()
	e.announceFresh(w, t, flags)
	g.watchLatecomer(t)
	return true
}

func (g *group) submit(ctx context.Context, t *task.Task, opts []Option) {
	e := g.ex
	spec, err := e.specOf(opts)
	if bad := checkCall(ctx, !t.HasWork()); bad != nil {
		ctx, err = orElse(ctx, g.node), bad
	}
	e.specify(t, spec)
	t.Detach(ctx)
	flags := t.Follow(g.node) | t.Limits
	joined, held := g.join(ctx, t, flags, err == nil)
	switch {
	case !joined:
		t.Set(flags)
		e.report(t.WithoutCancel(), e.refuse(t, e.rejection(errGroupClosed)))
	case err != nil:
		_ = e.refuse(t, e.rejection(err)) // the group has the error
	case !held:
		g.launch(ctx, t, e.lane(), false)
	}
}

// join makes t a member, unless the group is closed. It reports whether the
// limit holds t back.
func (g *group) join(ctx context.Context, t *task.Task, flags task.State, valid bool) (joined, held bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return false, false
	}
	t.Init(flags | task.Member | g.wanted)
	g.enrol(t)
	if !g.isLimited() {
		return true, false
	}
	return true, g.applyLimit(ctx, t, valid)
}

// enrol needs mu.
func (g *group) enrol(t *task.Task) {
	pending := int(g.pending.Add(1))
	if len(g.members) == cap(g.members) {
		if len(g.members) > 2*pending+tidySlack {
			g.members, g.tried = compact(g.members, isUnfinished), 0
		} else {
			g.members = slices.Grow(g.members, max(14, len(g.members)))
		}
	}
	g.members = append(g.members, t)
	g.ranked = g.ranked || t.Priority != Normal
}

func isUnfinished(t *task.Task) bool { return !t.Load().Ended() }

func (g *group) unfinished() []*task.Task {
	g.mu.Lock()
	defer g.mu.Unlock()
	return compact(slices.Clone(g.members), isUnfinished)
}

// launch hands a member to the executor.
func (g *group) launch(ctx context.Context, t *task.Task, lane *lane, forced bool) {
	e := g.ex
	// A dedicated member may be the one that another, already running, waits
	// for on a channel. So it runs even in a cancelled scope, if there is one.
	if t.Over() && (!t.Dedicated || !g.hasDedicatedBesides(t)) {
		_ = e.refuse(t, e.lapsed(t)) // the group has the error
		return
	}
	_ = e.admit(&submission{task: t, caller: ctx, bound: g.node, forced: forced, lane: lane}) // the group has the error
	g.watchLatecomer(t)
}

// watchLatecomer follows the launch of t, which a waiter may have missed.
func (g *group) watchLatecomer(t *task.Task) {
	if g.watched.Load() {
		watchMember(t)
	}
}

func (g *group) hasDedicatedBesides(t *task.Task) bool {
	return slices.ContainsFunc(g.unfinished(), func(other *task.Task) bool { return other != t && other.Dedicated })
}

// watchMember sees to it that t does not keep a waiter once it is cancelled.
// The waiter itself watches the group's context.
func watchMember(t *task.Task) {
	if t.Load().Has(task.Limited) {
		t.Watch()
	} else {
		t.Notice()
	}
}

func (g *group) memberEnded(t *task.Task, end ending) {
	if end.err != nil && !end.late && (!end.unrun || g.kind != spreadCrew) {
		g.fail(end)
	}
	defer g.countOut()
	if g.isLimited() {
		g.releaseNext(t)
	}
}

func (g *group) countOut() {
	if g.pending.Add(-1) == 0 && g.watched.Load() {
		g.signal()
	}
}
