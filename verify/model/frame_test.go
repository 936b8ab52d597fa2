package model_test

import (
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/heddle/heddle/executor"
)

// frame is a client, or one call of a job's function.
type frame struct {
	*world
	ctx     context.Context
	record  *record // nil for a client
	futures []*record
	later   []*record

	// Under world.mu.
	placed  bool // it counts toward the limit
	waiting bool
	since   time.Time // when its last wait ended; zero if it has had none
	op      string
	awaited *record
	waitCtx context.Context
}

type valueKey struct{}

// call is the function of every job.
func (r *record) call(ctx context.Context) error {
	w := r.pool.world
	f := &frame{world: w, ctx: ctx, record: r, futures: slices.Clone(r.earlier)}
	// Current gives a task more state, so plain ones do without.
	info := executor.Info{WorkerID: 1}
	if r.isCall() || r.Pin > 0 || r.Dedicated || r.pool.WhenFull == executor.CallerRuns {
		info, _ = executor.Current(ctx)
	}
	w.locked(func() {
		f.placed = info.WorkerID > 0
		f.checkStart(&info)
		r.attempts++
		r.running, r.ctx, w.frames[f] = true, ctx, true
	})
	exit := exits // until the body returns: a child that runs here may call Goexit
	defer func() {
		late := ctx.Err() != nil
		w.locked(func() {
			r.running, r.exit, r.late = false, exit, late
			delete(w.frames, f)
		})
	}()
	f.perform(r.Body)
	switch exit = r.End; exit {
	case fails:
		return fault{r}
	case panics:
		panic(fault{r})
	case exits:
		runtime.Goexit()
	case passesOn:
		if err := ctx.Err(); err != nil {
			return err
		}
		exit = returns
	}
	return nil
}

func (r *record) compute(ctx context.Context) (int, error) { return r.id + 1, r.call(ctx) }

func (f *frame) perform(steps []step) {
	for _, s := range steps {
		ops[s.Op].do(f, f.pools[s.On], s)
	}
	for _, r := range f.later {
		f.await(f.ctx, r)
	}
}

// wait makes f count as waiting during fn.
func (f *frame) wait(op string, awaited *record, fn func()) {
	f.locked(func() { f.waiting, f.op, f.awaited = true, op, awaited })
	defer f.locked(func() { f.waiting, f.awaited, f.waitCtx, f.since = false, nil, nil, time.Now() })
	fn()
}

// isRunning is false of a frame whose wait ended at this instant, since a task
// may have been claimed before that.
func (f *frame) isRunning() bool {
	return !f.waiting && !f.record.owner().shared && f.since.Before(time.Now())
}

// count returns how many of p's frames hold a place, or have, and match.
func (p *pool) count(match func(*frame) bool) (n int) {
	for f := range p.world.frames {
		if f.placed && f.record.pool == p && match(f) {
			n++
		}
	}
	return n
}

// enter makes the record of a job, and the context to submit it with.
func (f *frame) enter(p *pool, via string, j job, g *group) (*record, context.Context) {
	r := &record{job: j, via: via, pool: p, from: f.record, group: g, earlier: f.futures}
	r.fragile = g != nil || j.Timeout+j.Deadline+j.CancelAt > 0
	ctx := f.ctx
	if j.Value {
		ctx = context.WithValue(ctx, valueKey{}, r)
	}
	r.value = ctx.Value(valueKey{})
	f.locked(func() {
		r.id, r.began = len(f.records), f.tick
		f.records = append(f.records, r)
		if g != nil {
			g.members = append(g.members, r)
		}
		if !r.isCall() {
			p.submissions++
		}
	})
	return r, ctx
}

// hand calls submit, which returns a refusal if it can tell one.
func (f *frame) hand(r *record, submit func() error) {
	closing := r.pool.Context().Err() != nil
	var refusal error
	f.wait("submission", r, func() { refusal = submit() })
	f.locked(func() {
		r.answered, r.answeredAt, r.refusal = f.tick, time.Now(), refusal
		r.checkAnswer(closing)
	})
}
