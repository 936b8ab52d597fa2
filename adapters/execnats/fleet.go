package execnats

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Fleet is one process's connection to the stored tasks. Its methods may be
// called from any goroutine. Call [Fleet.Close] when it is no longer needed.
type Fleet struct {
	config Config
	layout layout
	streams
	conn     *nats.Conn
	js       jetstream.JetStream
	outbox   *outbox
	embedded *embedded // nil with a URL
	// maxPayload is the server's limit on a message, less room for headers.
	maxPayload int

	origin string
	sent   atomic.Uint64

	// life ends at Close, which then waits for background.
	life       context.Context
	end        context.CancelFunc
	background sync.WaitGroup
	closing    sync.Once

	mu       sync.Mutex
	draining bool // it takes no new worker
	closed   bool // nor a new future
	workers  map[*Worker]struct{}
	waiters  map[string][]*waiter // by task ID
	feeds    map[string]bool      // by origin
}

// headerRoom is kept free in each message for the headers of a dead letter.
const headerRoom = 4096

// Open connects to the fleet's server, or starts an embedded one, and creates
// the streams if they are missing. ctx bounds only this call.
func Open(ctx context.Context, config Config) (*Fleet, error) {
	if ctx == nil {
		return nil, errNilContext
	}
	if err := config.Validate(); err != nil {
		return nil, err
	}
	config = config.withDefaults()
	f := &Fleet{
		config:  config,
		layout:  layout(token(config.Name)),
		outbox:  newOutbox(),
		origin:  strings.ToLower(rand.Text()[:16]),
		workers: make(map[*Worker]struct{}),
		waiters: make(map[string][]*waiter),
		feeds:   make(map[string]bool),
	}
	f.life, f.end = context.WithCancel(context.Background())
	if err := f.open(ctx); err != nil {
		f.end()
		return nil, errors.Join(err, f.disconnect())
	}
	return f, nil
}

func (f *Fleet) open(ctx context.Context) (err error) {
	if err := f.connect(); err != nil {
		return err
	}
	f.maxPayload = int(f.conn.MaxPayload()) - headerRoom
	if f.js, err = jetstream.New(f.conn, f.outbox.options()...); err != nil {
		return fmt.Errorf("execnats: %w", err)
	}
	if err := f.openStreams(ctx); err != nil {
		return err
	}
	f.background.Go(func() { f.outbox.run(f.life, f.js) })
	return nil
}

// Close stops the fleet's workers as [Worker.Stop] does, ends pending futures
// with [ErrClosed], and disconnects. Stored tasks stay stored. It may be called
// twice or concurrently, and the first ctx to end cuts the workers off.
func (f *Fleet) Close(ctx context.Context) error {
	if err := f.check(ctx); err != nil {
		return err
	}
	err := f.stopWorkers(ctx)
	f.closing.Do(func() { err = errors.Join(err, f.close()) })
	return err
}

func (f *Fleet) stopWorkers(ctx context.Context) error {
	f.mu.Lock()
	workers := slices.Collect(maps.Keys(f.workers))
	f.draining = true
	f.mu.Unlock()
	for _, w := range workers {
		w.quit()
	}
	var errs []error
	for _, w := range workers {
		errs = append(errs, w.Stop(ctx))
	}
	return errors.Join(errs...)
}

func (f *Fleet) close() error {
	f.mu.Lock()
	f.closed = true
	f.mu.Unlock()
	f.failWaiters(ErrClosed)
	f.end()
	f.background.Wait()
	return f.disconnect()
}

func (f *Fleet) failWaiters(err error) {
	for _, w := range f.allWaiters() {
		w.fail(err)
	}
}

func (f *Fleet) allWaiters() []*waiter {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Concat(slices.Collect(maps.Values(f.waiters))...)
}

func (f *Fleet) check(ctx context.Context) error {
	switch {
	case f == nil || f.life == nil:
		return errors.New("execnats: the fleet is nil or zero; get one from Open")
	case ctx == nil:
		return errNilContext
	}
	return nil
}

// spawn runs fn on a goroutine that Close waits for, unless the fleet is closed.
func (f *Fleet) spawn(fn func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.closed {
		f.background.Go(fn)
	}
}

func (f *Fleet) report(err error) { f.config.OnError(context.WithoutCancel(f.life), err) }

func (f *Fleet) newID() string { return f.origin + "." + strconv.FormatUint(f.sent.Add(1), 36) }
