package executor

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/result"
)

// The phases of an executor, in order.
const (
	open int32 = iota
	draining
	aborting
	stopped
)

// life is what Shutdown and WaitIdle need.
type life struct {
	aborted chan struct{} // closed when the phase passes draining
	exited  chan struct{} // closed when the last goroutine has gone

	watched atomic.Bool // somebody waits for the executor to be idle

	// For ShutdownAll.
	peers        atomic.Pointer[[]*Executor] // whose tasks may submit during the drain
	drainEntries atomic.Uint64

	// Under Executor.mu.
	lingering  int // reasons not to stop though idle
	goroutines int
	passes     int           // reasons not to count as idle yet
	quiet      chan struct{} // closed when next idle
	onRemoval  []func(size int)

	cutOff    atomic.Int64 // posted tasks that abort drops; -1 when it is not counting
	cancelled atomic.Int64 // all the tasks that it drops
}

func (l *life) initLife() {
	l.aborted, l.exited = make(chan struct{}), make(chan struct{})
	l.cutOff.Store(-1)
}

// Shutdown refuses new work, lets the accepted tasks finish, and returns when
// every goroutine of the executor has exited. Meanwhile it accepts what running
// tasks submit with their contexts, and tasks with [AllowAfterStop].
//
// If ctx ends first, queued tasks end Cancelled, the contexts of running tasks
// end, and Shutdown returns at once with an error that says what it cut off.
// With Config.CancelOnShutdown it cancels from the start, and then waits.
//
// It may be called twice or concurrently. Given the context of one of the
// executor's running tasks, it starts the drain and returns nil.
func (e *Executor) Shutdown(ctx context.Context) error {
	if err := errors.Join(e.check(), checkCall(ctx, false)); err != nil {
		return err
	}
	e.beginDrain()
	e.cancelIfConfigured()
	if e.ownAncestor(task.Caller(ctx)) != nil {
		return nil
	}
	task.Sleep(ctx, e.exited)
	select {
	case <-e.exited:
		return nil
	default:
	}
	running := e.runningLabels()
	e.abort(fmt.Errorf("%w: %w", result.ErrShutdown, context.Cause(ctx)))
	cancelled, active := e.cancelled.Load(), max(len(running), e.totals().active())
	if cancelled == 0 && active == 0 {
		return nil
	}
	return fmt.Errorf("heddle: executor %s: shutdown cancelled %d queued tasks and left %d running%s: %w",
		e.config.Name, cancelled, active, listLabels(running), task.Reason(ctx))
}

// beginDrain goes through these steps:
//
//  1. Change the phase. Submitters read it under the lock of an inbox, a key or
//     the executor, and count their task before they let go.
//  2. Take each of those locks once. Now every task that saw the old phase is
//     counted, and any other needs a pass.
//  3. Stop when no task is unfinished and no pass is out.
func (e *Executor) beginDrain() {
	e.mu.Lock()
	first := e.phase.CompareAndSwap(open, draining)
	if first {
		e.passes++
		e.watched.Store(true)
	}
	e.mu.Unlock()
	if !first {
		return
	}
	defer e.letClose()
	e.endLife(result.ErrShutdown)
	e.awaitSubmitters()
	if !e.config.CancelOnShutdown || e.peers.Load() != nil {
		e.setPaused(false)
	}
}

func (e *Executor) cancelIfConfigured() {
	if e.config.CancelOnShutdown {
		e.abort(result.ErrShutdown)
	}
}

func (e *Executor) awaitSubmitters() {
	for _, w := range e.team.Load().all {
		w.inMu.Lock()
		clear(w.run[:])
		w.inMu.Unlock()
	}
	e.keys.awaitSubmitters()
}

// abort cancels every task, once.
func (e *Executor) abort(cause error) {
	if !e.holdOpen() {
		return
	}
	defer e.letClose()
	e.mu.Lock()
	first := e.phase.CompareAndSwap(draining, aborting)
	e.updateAttention()
	e.mu.Unlock()
	if !first {
		return
	}
	close(e.aborted)
	e.cutOff.Store(0)
	e.awaitSubmitters()
	e.host.Abort(cause)
	defer e.reportCutOff(cause)
	despiteGoexit(e.unstarted(), func(t *task.Task) { e.drop(t) })
}

func (e *Executor) reportCutOff(cause error) {
	count, noun := e.cutOff.Swap(-1), "tasks were"
	if count == 1 {
		noun = "task was"
	}
	if count > 0 {
		e.report(context.Background(), fmt.Errorf("heddle: executor %s: %d posted %s dropped: %w: %w",
			e.config.Name, count, noun, context.Canceled, cause))
	}
}

// countCutOff counts a dropped posted task toward the one report of a
// shutdown, and reports whether there is going to be one.
func (e *Executor) countCutOff() bool {
	for {
		count := e.cutOff.Load()
		if count < 0 {
			return false
		}
		if e.cutOff.CompareAndSwap(count, count+1) {
			return true
		}
	}
}

// holdOpen keeps a draining executor from stopping until letClose is called.
func (e *Executor) holdOpen() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.phase.Load() > draining {
		return false
	}
	e.passes++
	return true
}

func (e *Executor) letClose() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.passes--
	e.checkIdleLocked()
}

// stop ends the goroutines of an idle executor. It needs mu.
func (e *Executor) stop() {
	if e.phase.Swap(stopped) == draining {
		close(e.aborted)
	}
	e.throttle.stop()
	for _, w := range e.team.Load().all {
		if w.sleeper {
			e.rouse(w, false)
		}
	}
	hooks := e.onRemoval
	e.spawn(func() {
		for _, hook := range hooks {
			hook(0)
		}
	})
}

// spawn starts a goroutine that Shutdown waits for. It needs mu.
func (e *Executor) spawn(body func()) {
	e.goroutines++
	go func() {
		defer func() {
			e.mu.Lock()
			defer e.mu.Unlock()
			if e.goroutines--; e.goroutines == 0 && e.phase.Load() == stopped {
				close(e.exited)
			}
		}()
		body()
	}()
}
