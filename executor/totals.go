package executor

// totals are an executor's counts, summed in an order that can never make a
// busy executor look idle.
type totals struct{ settled, out, in uint64 }

func (e *Executor) totals() totals {
	var sum totals
	e.eachTally(func(w *worker) {
		sum.settled += w.moved.Load()
		for i := range w.ended {
			sum.settled += w.ended[i].Load()
		}
	})
	e.eachTally(func(w *worker) {
		direct := w.direct.Load()
		sum.out += direct + w.departures()
		sum.in += direct + w.in[unpinned].Load() + w.in[pinned].Load()
	})
	if !e.hasHeld.Load() {
		return sum
	}
	for i := range e.lanes {
		sum.out += e.lanes[i].released.Load()
	}
	for i := range e.lanes {
		sum.in += e.lanes[i].held.Load()
	}
	return sum
}

func (e *Executor) eachTally(visit func(*worker)) {
	visit(&e.lobby)
	for _, w := range e.team.Load().all {
		visit(w)
	}
}

func (t totals) idle() bool   { return t.in == t.settled }
func (t totals) pending() int { return int(t.in - t.out) }            //nolint:gosec // A count of tasks in memory.
func (t totals) active() int  { return max(0, int(t.out-t.settled)) } //nolint:gosec // As above.
