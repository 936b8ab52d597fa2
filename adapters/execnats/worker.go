package execnats

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

// Worker fetches a fleet's tasks and runs them on an executor.
type Worker struct {
	fleet    *Fleet
	executor *executor.Executor
	handlers map[string]Handler // by the kind's token
	lanes    []*lane
	inbox    string
	receipts receipts

	// The three steps of a stop. stopping ends the fetching, running ends the
	// handlers' contexts, and life ends the attempts to store outcomes.
	stopping, running, life context.Context
	quit, abandon           context.CancelFunc
	interrupt               context.CancelCauseFunc
	woken, stopped          chan struct{}

	mu sync.Mutex
	// held is every task from its arrival to its ack, by sequence. Of those,
	// occupied take room in the executor, and unsettled have left it.
	held                map[uint64]*delivery
	occupied, unsettled int
	arrived             []*delivery
	pull                pull
	bells               map[string]*lane
	lastAcks            map[route]string // the subject of the newest ack, by lane
	requests, ticks     uint64
	// recalled has the tasks that were cancelled in this tick and the last, in
	// case the news overtakes the task.
	recalled [2]map[uint64]bool
}

// Serve runs the tasks of the handlers' kinds on ex, until [Worker.Stop],
// [Fleet.Close] or the shutdown of ex. ctx bounds only this call.
//
// The worker fetches as many tasks as ex has Workers, the most urgent first.
// They are posted to ex, so each failed attempt goes to its OnError.
func (f *Fleet) Serve(ctx context.Context, ex *executor.Executor, handlers ...Handler) (*Worker, error) {
	if err := f.check(ctx); err != nil {
		return nil, err
	}
	w := &Worker{
		fleet: f, executor: ex, inbox: f.conn.NewInbox(),
		woken: make(chan struct{}, 1), stopped: make(chan struct{}),
		handlers: make(map[string]Handler), held: make(map[uint64]*delivery), bells: make(map[string]*lane),
		recalled: [2]map[uint64]bool{{}, {}}, lastAcks: make(map[route]string),
	}
	if err := w.register(handlers); err != nil {
		return nil, err
	}
	for _, h := range handlers {
		lanes, err := f.openLanes(ctx, h.token)
		if err != nil {
			return nil, err
		}
		w.lanes = append(w.lanes, lanes...)
	}
	if err := w.start(); err != nil {
		return nil, err
	}
	return w, nil
}

func (w *Worker) register(handlers []Handler) error {
	switch {
	case w.executor == nil:
		return errors.New("execnats: Serve: the executor is nil")
	case w.executor.Context().Err() != nil:
		return fmt.Errorf("execnats: Serve: %w", result.ErrShutdown)
	case w.fleet.life.Err() != nil:
		return ErrClosed
	case len(handlers) == 0:
		return errors.New("execnats: Serve: there are no handlers; make them with Kind.Handler")
	}
	for _, h := range handlers {
		switch _, twice := w.handlers[h.token]; {
		case h.err != nil:
			return h.err
		case h.run == nil:
			return errors.New("execnats: Serve: a handler is zero; make it with Kind.Handler")
		case twice:
			return fmt.Errorf("execnats: Serve: kind %q has two handlers", h.name)
		}
		w.handlers[h.token] = h
	}
	return nil
}

func (w *Worker) start() error {
	f := w.fleet
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.draining {
		return ErrClosed
	}
	cancels, err := f.conn.Subscribe(f.layout.cancel(), w.receiveCancel)
	if err != nil {
		return fmt.Errorf("execnats: Serve: %w", err)
	}
	tasks, err := f.conn.Subscribe(w.inbox+".*", w.receive)
	if err != nil {
		return fmt.Errorf("execnats: Serve: %w", errors.Join(err, cancels.Unsubscribe()))
	}
	w.stopping, w.quit = context.WithCancel(w.executor.Context())
	w.running, w.interrupt = context.WithCancelCause(context.Background())
	w.life, w.abandon = context.WithCancel(f.life)
	f.workers[w] = struct{}{}
	go w.run(tasks, cancels)
	return nil
}

func (w *Worker) run(subscriptions ...*nats.Subscription) {
	defer close(w.stopped)
	defer context.AfterFunc(w.stopping, w.wake)()
	var helpers sync.WaitGroup
	helpers.Go(func() { w.everyTick(w.keepAlive) })
	helpers.Go(func() { w.everyTick(w.repair) })
	helpers.Go(w.watchForOrphans)
	w.fetch()

	// Both fail only without a connection. Then the tasks come again after
	// AckWait, and find their outcomes.
	for _, s := range subscriptions {
		_ = s.Unsubscribe()
	}
	if w.life.Err() == nil {
		_ = w.flush()
	}
	w.abandon()
	w.interrupt(errStopped)
	helpers.Wait()
	w.fleet.mu.Lock()
	defer w.fleet.mu.Unlock()
	delete(w.fleet.workers, w)
}

var errStopped = errors.New("execnats: the worker stopped")

// stopGrace is how long interrupted handlers have to return.
const stopGrace = 500 * time.Millisecond

// Stop ends the fetching, and returns when the fetched tasks have run and their
// outcomes are stored. It does not shut the executor down.
//
// If ctx ends first, so do the handlers' contexts, and Stop returns an error
// within half a second. Those tasks go back to the fleet, with no attempt used.
// Stop may be called twice or concurrently.
func (w *Worker) Stop(ctx context.Context) error {
	if ctx == nil {
		return errNilContext
	}
	w.quit()
	if d := deliveryOf(ctx); d != nil && d.worker == w {
		return errors.New("execnats: a handler cannot wait for its own worker, which stops when its tasks have ended")
	}
	select {
	case <-w.stopped:
		return nil
	case <-ctx.Done():
	}
	w.mu.Lock()
	held := len(w.held)
	w.mu.Unlock()
	w.interrupt(errStopped)
	select {
	case <-w.stopped:
	case <-time.After(stopGrace):
		w.abandon()
	}
	if held == 0 {
		return nil
	}
	return fmt.Errorf("execnats: the stop cut off %d tasks, which go back to the fleet: %w", held, reasonOf(ctx))
}

func (w *Worker) report(ctx context.Context, err error) { w.executor.Config().OnError(ctx, err) }
