package model_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/heddle/heddle/executor"
)

// A program runs in a synctest bubble. Its goroutines still race on real cores,
// but time moves only when all are blocked. So whatever happened at an earlier
// instant has had its full effect, which makes exact claims possible.

// patience is far more fake time than any program needs.
const patience = 5 * time.Minute

// world is one run of a program.
type world struct {
	traits     map[string]bool
	pools      []*pool
	goroutines sync.WaitGroup // those that wait on the side

	mu         sync.Mutex
	tick       int // orders events within an instant
	records    []*record
	frames     map[*frame]bool
	violations []error
}

func (w *world) locked(fn func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tick++
	fn()
}

// expect notes a violation of a guarantee unless ok. It needs mu.
func (w *world) expect(ok bool, guarantee, format string, args ...any) {
	if !ok && len(w.violations) < 5 {
		w.violations = append(w.violations, fmt.Errorf("%s: %s", guarantee, fmt.Sprintf(format, args...)))
	}
}

// run returns the violations in one run of p.
func (p program) run(t *testing.T) (err error) {
	w := &world{traits: p.traits(), frames: map[*frame]bool{}}
	defer func() {
		left := recover() // synctest panics if goroutines remain
		w.locked(func() {
			w.expect(left == nil || len(w.violations) > 0, shutdown, "%v", left)
			err = errors.Join(w.violations...)
		})
	}()
	synctest.Test(t, func(t *testing.T) {
		for _, s := range p.Pools {
			pool, err := newPool(w, s)
			if err != nil {
				t.Fatal(err)
			}
			w.pools = append(w.pools, pool)
		}
		done := make(chan struct{})
		go func() {
			defer close(done)
			w.drive(p)
		}()
		if w.watch(done) {
			w.locked(w.checkLedger)
		}
	})
	return nil
}

func (w *world) drive(p program) {
	var clients sync.WaitGroup
	for _, steps := range p.Clients {
		clients.Go(func() {
			f := &frame{world: w, ctx: context.Background()}
			w.locked(func() { w.frames[f] = true })
			f.perform(steps)
		})
	}
	clients.Wait()

	outside := &frame{world: w, ctx: context.Background()}
	var all []*executor.Executor
	for _, pool := range w.pools {
		all = append(all, pool.Executor)
		switch p.Close {
		case "idle":
			outside.waitIdle(pool, step{})
		case "abort":
			outside.abort(pool, step{})
		}
	}
	if p.Close == "together" {
		for _, pool := range w.pools {
			pool.expectShutdown(false)
		}
		err := executor.ShutdownAll(context.Background(), all...)
		w.locked(func() { w.expect(err == nil, shutdown, "ShutdownAll returned %v", err) })
	}
	for _, pool := range w.pools {
		outside.shutDown(pool, step{})
	}
	w.goroutines.Wait()
}

// watch checks the world each time that it has come to rest, and reports
// whether done was closed in time.
func (w *world) watch(done <-chan struct{}) bool {
	for start := time.Now(); time.Since(start) < patience; {
		synctest.Wait()
		select {
		case <-done:
			return true
		default:
		}
		w.locked(w.checkRest)
		time.Sleep(max(time.Millisecond, time.Since(start)/8))
	}
	w.locked(func() { w.expect(false, nesting, "the program hangs\n%s", w.describe()) })
	return false
}

func (w *world) describe() (text string) {
	for _, p := range w.pools {
		s := p.Stats()
		text += fmt.Sprintf("pool: %d workers, %d busy, %d pending, %d active, %d blocked\n", s.Workers, s.BusyWorkers, s.Pending, s.Active, s.Blocked)
	}
	for f := range w.frames {
		if f.waiting {
			text += fmt.Sprintf("%v waits in %s for %v\n", f.record, f.op, f.awaited)
		}
	}
	return text
}

func millis(n int) time.Duration { return time.Duration(n) * time.Millisecond }
