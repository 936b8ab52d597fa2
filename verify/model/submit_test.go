package model_test

import (
	"context"
	"runtime"
	"time"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

// future is what a Future, a Handle and a Task have in common.
type future interface {
	Get(context.Context) (int, error)
	Status() result.Status
}

type builtTask struct{ *executor.Task }

func (t builtTask) Get(ctx context.Context) (int, error) { return 0, t.Wait(ctx) }

func (f *frame) post(p *pool, s step) {
	r, ctx := f.enter(p, s.Op, s.Jobs[0], nil)
	f.hand(r, func() error { return p.Post(ctx, r.call, r.options()...) })
}

// burst posts enough plain tasks in a row to count as a stream.
func (f *frame) burst(p *pool, s step) {
	s.Jobs = []job{{}}
	for range 10 * (s.N + 1) {
		f.post(p, s)
	}
}

// promise waits for something that only a posted task can bring about.
func (f *frame) promise(p *pool, s step) {
	r, ctx := f.enter(p, s.Op, job{}, nil)
	promise := result.NewPromise[int]()
	f.hand(r, func() error {
		err := p.Post(ctx, r.call, append(r.options(), executor.OnDone(func(error) { promise.Resolve(0) }))...)
		if err != nil {
			promise.Resolve(0)
		}
		return err
	})
	f.wait(s.Op, nil, func() { _, _ = promise.Future().Get(f.ctx) })
}

// submit is the ops "submit", "start" and "enqueue".
func (f *frame) submit(p *pool, s step) {
	r, ctx := f.enter(p, s.Op, s.Jobs[0], nil)
	cancel := func() {}
	if s.Then == "cancel" && s.Op != "start" {
		r.Detached = false
		ctx, cancel = context.WithCancel(ctx)
	}
	r.fragile = r.fragile || s.Then != "wait" && s.Then != "later"
	f.hand(r, func() (refusal error) {
		var made future
		switch s.Op {
		case "submit":
			made = executor.Submit(ctx, p.Executor, r.compute, r.options()...)
		case "start":
			handle := executor.Start(ctx, p.Executor, r.compute, r.options()...)
			made, cancel = handle, handle.Cancel
		default:
			task, err := executor.NewTask(r.call, r.options()...)
			if err != nil {
				panic(err)
			}
			made, refusal = builtTask{task}, p.Enqueue(ctx, task)
		}
		if !r.fragile && made.Status() == result.Rejected {
			_, refusal = made.Get(ctx)
		}
		f.locked(func() { r.future = made })
		return refusal
	})
	f.futures = append(f.futures, r)

	switch s.Then {
	case "wait":
		f.await(f.ctx, r)
	case "later":
		f.later = append(f.later, r)
	case "peek":
		brief, stop := context.WithTimeout(f.ctx, millis(s.N))
		defer stop()
		f.await(brief, r)
	case "aside": // other goroutines wait with f's context, perhaps past f's end
		if f.record != nil {
			f.locked(func() { f.record.owner().shared = true })
		}
		for range 1 + s.N/4 {
			f.goroutines.Go(func() { _, _ = r.future.Get(f.ctx) })
		}
		pause(s.N)
	case "cancel":
		pause(s.N)
		cancel()
		f.locked(func() { r.cancelled = true })
		f.await(f.ctx, r)
	}
}

// sibling waits for a future that was made earlier, perhaps by an ancestor.
func (f *frame) sibling(_ *pool, s step) {
	if len(f.futures) > 0 {
		f.await(f.ctx, f.futures[len(f.futures)-1-s.N%len(f.futures)])
	}
}

func (f *frame) await(ctx context.Context, r *record) {
	f.wait("Get", r, func() {
		if f.record == nil || ctx != f.ctx {
			f.locked(func() { f.waitCtx = ctx })
		}
		_, err := r.future.Get(ctx)
		ended := ctx.Err() != nil || r.future.Status().Final()
		f.locked(func() { f.expect(ended, oneEnding, "Get of %v returned %v before the end", r, err) })
	})
}

// pause lets others run: within this instant for an even n.
func pause(n int) {
	if n%2 == 1 {
		time.Sleep(millis(n/2 + 1))
		return
	}
	for range n {
		runtime.Gosched()
	}
}
