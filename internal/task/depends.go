package task

import "slices"

// MarkYielded tells whoever waits for t, now or later, that t has given up its
// place. Their waits then depend on any task at all, as t's does.
func (t *Task) MarkYielded() {
	for inlined := false; t != nil; t = t.parent {
		before := t.Set(Yielded)
		if x := t.extra.Load(); x != nil && !before.Has(Yielded) {
			x.announceYield()
		}
		if !before.Has(Node) {
			if before.Has(Yielded) {
				return
			}
			inlined = before.Has(Inlined)
		}
		if !inlined && !before.Has(Member) {
			return
		}
	}
}

func (x *Extra) announceYield() {
	var onYield func()
	x.mu.Lock()
	if x.yielded != nil {
		close(x.yielded)
	}
	if x.links != nil {
		onYield = x.links.onYield
	}
	x.mu.Unlock()
	if onYield != nil {
		onYield()
	}
}

// OnYield has MarkYielded call fn. It is for a waiter that cannot receive from
// Yielding, because t is about to run on its stack.
func (t *Task) OnYield(fn func()) { t.link(func(l *links) { l.onYield = fn }) }

// Yielding returns a channel that is closed by MarkYielded.
func (t *Task) Yielding() <-chan struct{} {
	x := t.Extra()
	x.mu.Lock()
	defer x.mu.Unlock()
	if t.Load().Has(Yielded) {
		return closed
	}
	if x.yielded == nil {
		x.yielded = make(chan struct{})
	}
	return x.yielded
}

// Want sets flags, which has Wanted, and returns the state before.
func (t *Task) Want(flags State) State {
	before := t.Set(flags)
	if before.Status() == Created && before&(watched|Wanted) == watched {
		t.link(func(l *links) {
			if l.wanted != nil {
				close(l.wanted)
			}
		})
	}
	return before
}

// Wanting returns a channel that Want closes while t is not accepted yet.
func (t *Task) Wanting() <-chan struct{} {
	wanted := make(chan struct{})
	if t.link(func(l *links) { l.wanted = wanted }); t.Load().Has(Wanted) {
		return closed
	}
	return wanted
}

// DependOn records that t waits for target, until forget is called.
//
// A task that runs a child on its own stack records nothing, to stay cheap.
// Those edges matter only once the top of the stack blocks, so they are filled
// in here.
func (t *Task) DependOn(target *Task) (forget func()) {
	t.link(func(l *links) { l.awaited = append(l.awaited, target) })
	for child, known := t, false; !known && child.Load().Has(Inlined); {
		below := child.parent.Owner()
		if below == nil {
			break
		}
		below.link(func(l *links) { known, l.inline = l.inline == child, child })
		child = below
	}
	return func() {
		t.link(func(l *links) {
			i := slices.Index(l.awaited, target)
			l.awaited = slices.Delete(l.awaited, i, i+1)
		})
	}
}

// Dependencies returns the tasks and groups that t is known to wait for.
func (t *Task) Dependencies() []*Task {
	var all []*Task
	t.link(func(l *links) {
		all = slices.Clone(l.awaited)
		if l.inline != nil {
			all = append(all, l.inline)
		}
	})
	return all
}
