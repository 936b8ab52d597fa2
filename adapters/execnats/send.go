package execnats

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/heddle/heddle/result"
)

// submission is a task on its way to the server.
type submission struct {
	fleet    *Fleet
	route    route
	options  options
	envelope envelope
	data     []byte
}

func (f *Fleet) newSubmission(ctx context.Context, kind string, arg []byte, o options) (s submission, err error) {
	if f.life.Err() != nil {
		return s, &wordedError{text: ErrClosed.Error(), matches: []error{ErrClosed, result.ErrShutdown}}
	}
	s = submission{fleet: f, options: o, route: route{kind: kind, priority: o.Priority.String(), key: noKey}}
	id := f.newID()
	if o.key != "" {
		s.route.key = keyToken(kind, o.key)
		id = keyedOrigin + "." + s.route.key
	}
	s.envelope = newEnvelope(ctx, id, arg, o)
	if s.data, err = encode(s.envelope); err != nil {
		return s, fmt.Errorf("execnats: the task cannot be encoded: %w", err)
	}
	return s, f.checkSize("task", s.data)
}

func (f *Fleet) checkSize(what string, data []byte) error {
	if len(data) <= f.maxPayload {
		return nil
	}
	return fmt.Errorf("execnats: %w: the %s has %d bytes, and the limit is %d; store the data elsewhere and send a reference",
		ErrTooLarge, what, len(data), f.maxPayload)
}

func (s *submission) post(ctx context.Context) error {
	// As on an executor, a context that has ended does not stop a post. It may
	// cut the lookup short, but the worker looks too.
	if ended, err := s.earlierOutcome(ctx); ended != nil || err != nil && ctx.Err() == nil {
		return err
	}
	_, err := s.store(ctx)
	return err
}

// earlierOutcome returns the outcome that s's idempotency key has already.
func (s *submission) earlierOutcome(ctx context.Context) (*ending, error) {
	if s.route.key == noKey {
		return nil, nil
	}
	ended, err := s.fleet.findOutcome(ctx, s.envelope.ID)
	if err != nil {
		return nil, refusal(fmt.Errorf("execnats: look up the idempotency key: %w", err))
	}
	return ended, nil
}

func (s *submission) store(ctx context.Context) (sequence uint64, err error) {
	return s.fleet.storeTask(ctx, s.route, s.data, s.fleet.onlyOnce(s.route, s.envelope.ID))
}

// onlyOnce returns the header that makes the server refuse a second copy of a
// task. id tells a repeated publish from a new one.
func (f *Fleet) onlyOnce(r route, id string) nats.Header {
	if r.key == noKey {
		return nats.Header{jetstream.MsgIDHeader: {id}}
	}
	// A message ID would not do for a key. The server forgets one after two
	// minutes, and at a restart if its message was acknowledged.
	return nats.Header{
		jetstream.ExpectedLastSubjSeqHeader:     {"0"},
		jetstream.ExpectedLastSubjSeqSubjHeader: {f.layout.task(r.kind, "*", r.key)},
	}
}

// storeTask returns the task's place in the stream, or 0 if an unfinished task
// has its idempotency key.
func (f *Fleet) storeTask(ctx context.Context, r route, data []byte, header nats.Header) (sequence uint64, err error) {
	sequence, err = f.publish(ctx, f.layout.task(r.kind, r.priority, r.key), data, header)
	switch {
	case err == nil:
		return sequence, nil
	case isTaken(err):
		return 0, nil
	case isFull(err):
		return 0, refusal(fmt.Errorf("execnats: stream %s: %w; add workers, or raise MaxTasks and MaxBytes: %w", f.layout.tasks(), result.ErrQueueFull, err))
	case isLasting(err) && !errors.Is(err, ErrClosed) && !errors.Is(err, nats.ErrConnectionClosed):
		return 0, refusal(fmt.Errorf("execnats: %w", err))
	}
	return 0, fmt.Errorf("%w: %w", ErrUnconfirmed, err)
}
