package model_test

import (
	"context"
	"errors"
	"time"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

// op is a kind of step.
type op struct {
	do          func(*frame, *pool, step)
	rarity      int // one program in so many may use it
	least, most int // jobs
}

var ops map[string]op

// The ops refer to the table in turn, so no initializer can hold it.
func init() {
	ops = map[string]op{
		"post":     {(*frame).post, 3, 1, 1},
		"submit":   {(*frame).submit, 3, 1, 1},
		"start":    {(*frame).submit, 3, 1, 1},
		"enqueue":  {(*frame).submit, 5, 1, 1},
		"scope":    {(*frame).inScope, 2, 1, 4},
		"add":      {(*frame).add, 3, 1, 2},
		"loop":     {(*frame).fanOut, 4, 1, 4},
		"join":     {(*frame).fanOut, 4, 2, 2},
		"burst":    {do: (*frame).burst, rarity: 6},
		"promise":  {do: (*frame).promise, rarity: 5},
		"sibling":  {do: (*frame).sibling, rarity: 3},
		"sleep":    {do: func(_ *frame, _ *pool, s step) { pause(s.N) }, rarity: 2},
		"watch":    {do: (*frame).watchContext, rarity: 3},
		"blocking": {do: (*frame).blocking, rarity: 5},
		"resize":   {do: (*frame).resize, rarity: 4},
		"pause":    {do: (*frame).pausePool, rarity: 5},
		"swap":     {do: (*frame).swapPlugins, rarity: 6},
		"clear":    {do: (*frame).clear, rarity: 7},
		"idle":     {do: (*frame).waitIdle, rarity: 5},
		"shutdown": {do: (*frame).shutDown, rarity: 9},
		"abort":    {do: (*frame).abort, rarity: 9},
	}
}

func (f *frame) watchContext(_ *pool, s step) {
	select {
	case <-f.ctx.Done():
	case <-time.After(millis(s.N)):
	}
}

func (f *frame) blocking(_ *pool, s step) {
	f.wait(s.Op, nil, func() {
		_ = executor.Blocking(f.ctx, func(context.Context) error { pause(s.N); return nil })
	})
}

func (f *frame) resize(p *pool, s step) {
	p.control.Lock()
	defer p.control.Unlock()
	size := s.N + 1
	f.locked(func() { p.peak, p.resizedAt = max(p.limit(), size), time.Now() })
	err := p.Resize(size)
	f.locked(func() {
		f.expect(err == nil || errors.Is(err, result.ErrShutdown), shutdown, "Resize returned %v", err)
		if err == nil {
			p.size = size
		}
	})
}

func (f *frame) pausePool(p *pool, s step) {
	set := func(change func(), since time.Time) {
		p.control.Lock()
		defer p.control.Unlock()
		f.locked(func() { p.pausedAt = since })
		change()
	}
	set(p.Pause, time.Now())
	time.AfterFunc(millis(s.N), func() { set(p.Resume, time.Time{}) })
}

func (f *frame) swapPlugins(p *pool, s step) {
	err := errors.Join(p.SetPolicy(policies[s.N%len(policies)]()), p.SetWaitStrategy(strategies[s.N/2%len(strategies)]))
	f.locked(func() { f.expect(err == nil, noSilence, "a swap of plugins returned %v", err) })
}

func (f *frame) clear(p *pool, _ step) {
	f.locked(func() { p.cleared = true })
	p.Clear()
}

func (f *frame) waitIdle(p *pool, _ step) {
	if f.record != nil {
		err := f.record.pool.WaitIdle(f.ctx)
		f.locked(func() { f.expect(err != nil, shutdown, "WaitIdle in %v returned nil", f.record) })
		return
	}
	var began int
	f.locked(func() { began = f.tick })
	err := p.WaitIdle(f.ctx)
	f.locked(func() {
		f.expect(err == nil, oneEnding, "WaitIdle returned %v", err)
		for _, r := range f.records {
			if r.pool == p && r.answered > 0 && r.answered < began && (r.group == nil || !r.group.limited) {
				f.expect(!r.running && !r.isQueued() && (!p.Watched || len(r.seen) > 0), oneEnding, "WaitIdle returned before %v ended", r)
			}
		}
	})
}

func (p *pool) expectShutdown(abrupt bool) {
	p.world.locked(func() { p.closing, p.aborted = true, p.aborted || abrupt || p.CancelOnShutdown })
}

func (f *frame) shutDown(p *pool, _ step) {
	if f.record != nil {
		p = f.record.pool
	}
	p.expectShutdown(false)
	err := p.Shutdown(f.ctx)
	f.locked(func() {
		f.expect(err == nil, shutdown, "Shutdown returned %v", err)
		if f.record == nil {
			p.stopped = true
			for other := range f.frames {
				f.expect(other.record == nil || other.record.pool != p, shutdown, "Shutdown returned while %v runs", other.record)
			}
		}
	})
}

// abort is a shutdown that runs out of time.
func (f *frame) abort(p *pool, s step) {
	p.expectShutdown(true)
	limit := millis(s.N / 2)
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	start := time.Now()
	err := p.Shutdown(ctx)
	f.locked(func() {
		f.expect(time.Since(start) <= limit, shutdown, "Shutdown took %v of %v", time.Since(start), limit)
		f.expect(err == nil || errors.Is(err, context.DeadlineExceeded), shutdown, "Shutdown returned %v", err)
	})
}
