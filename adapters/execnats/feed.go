package execnats

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// feed reads the outcomes of one origin's tasks from the stream, in order, and
// settles their futures. All of its state is the cursor, so after a restart or
// a gap it makes a new consumer and goes on from there.
//
// jetstream's ordered consumer works the same way, but it backs off for up to
// ten seconds, and leaves goroutines behind when it stops.
type feed struct {
	fleet   *Fleet
	subject string
	next    uint64
}

// follow starts the feed of an origin, unless it runs.
func (f *Fleet) follow(ctx context.Context, origin string) error {
	f.mu.Lock()
	following := f.feeds[origin]
	f.mu.Unlock()
	if following {
		return nil
	}
	feed := &feed{fleet: f, subject: f.layout.endings(origin)}
	err := f.persist(ctx, func(ctx context.Context) error {
		// A handle of its own, because Info writes to the one it is called on.
		stream, err := f.js.Stream(ctx, f.layout.outcomes())
		if err == nil {
			feed.next = stream.CachedInfo().State.LastSeq + 1
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("execnats: follow the outcomes: %w", err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.feeds[origin] && !f.closed {
		if len(f.feeds) == 0 {
			f.background.Go(f.sweep)
		}
		f.feeds[origin] = true
		f.background.Go(feed.run)
	}
	return nil
}

func (d *feed) run() {
	f := d.fleet
	for {
		var consumer jetstream.Consumer
		err := f.persist(f.life, func(ctx context.Context) (err error) {
			consumer, err = f.js.CreateConsumer(ctx, f.layout.outcomes(), jetstream.ConsumerConfig{
				FilterSubject:     d.subject,
				DeliverPolicy:     jetstream.DeliverByStartSequencePolicy,
				OptStartSeq:       d.next,
				AckPolicy:         jetstream.AckNonePolicy,
				MemoryStorage:     true,
				Replicas:          1,
				InactiveThreshold: time.Minute,
			})
			return err
		})
		if err == nil {
			_ = d.read(consumer) // whatever broke it, a new consumer is the cure
			continue
		}
		if f.life.Err() != nil {
			return
		}
		err = fmt.Errorf("execnats: futures are not receiving their outcomes: %w", err)
		f.report(err)
		if f.conn.IsClosed() { // for good, by one of Config.Options or a fatal error
			f.failWaiters(err)
			return
		}
		pause(f.life, requestTimeout)
	}
}

func (d *feed) read(consumer jetstream.Consumer) error {
	f := d.fleet
	// In bytes, because the server drops a client that it has too much queued for.
	messages, err := consumer.Messages(jetstream.PullHeartbeat(time.Second), jetstream.PullMaxBytes(f.pullBytes()))
	if err != nil {
		return err
	}
	defer messages.Stop()
	defer context.AfterFunc(f.life, messages.Stop)()
	for expected := uint64(1); ; expected++ {
		msg, err := messages.Next()
		if err != nil {
			return err
		}
		meta, err := msg.Metadata()
		if err != nil {
			return err
		}
		if meta.Sequence.Consumer != expected {
			return errors.New("an outcome was lost on the way")
		}
		d.next = meta.Sequence.Stream + 1
		if id, single := strings.CutPrefix(msg.Subject(), f.layout.ended("")); single {
			f.announce(id, decodeOutcome(msg.Data()))
			continue
		}
		r := decodeReceipt(msg.Data())
		for i, id := range r.Completed {
			f.announce(id, r.ending(i))
		}
	}
}

func (f *Fleet) announce(id string, outcome ending) {
	f.mu.Lock()
	waiters := slices.Clone(f.waiters[id])
	f.mu.Unlock()
	for _, w := range waiters {
		if w.announced {
			continue
		}
		w.announced = true
		if w.cutting.TryLock() {
			w.receive(outcome)
			w.cutting.Unlock()
			continue
		}
		f.spawn(func() {
			w.cutting.Lock()
			defer w.cutting.Unlock()
			w.receive(outcome)
		})
	}
}

// pullBytes is the most that one pull asks for. Any message fits.
func (f *Fleet) pullBytes() int { return max(16<<20, 2*(f.maxPayload+headerRoom)) }

// pause waits for d, and reports whether ctx has not ended.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
