package execnats

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// requestTimeout bounds one request, and patience all tries of a call.
	requestTimeout = 5 * time.Second
	patience       = 30 * time.Second
)

// insist repeats call until it succeeds, its error is lasting, ctx ends or
// patience runs out. That carries a call over a restart or an election.
func (f *Fleet) insist(ctx context.Context, call func() error) error {
	try := func() error {
		err := call()
		if err != nil && f.life.Err() != nil {
			return ErrClosed
		}
		return err
	}
	// Almost every first try succeeds, and should not pay for the backoff.
	last := try()
	if last == nil || isLasting(last) {
		return last
	}
	first := true
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		if !first {
			last = try()
		}
		first = false
		if isLasting(last) {
			return struct{}{}, backoff.Permanent(last)
		}
		return struct{}{}, last
	}, backoff.WithMaxElapsedTime(patience), backoff.WithBackOff(&backoff.ExponentialBackOff{
		InitialInterval: 10 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: 500 * time.Millisecond,
	}))
	if err = backoff.LastError(err); err != nil && !errors.Is(err, last) {
		return fmt.Errorf("%w; the last try: %w", err, last)
	}
	return err
}

// persist is insist for a request that takes a context.
func (f *Fleet) persist(ctx context.Context, request func(context.Context) error) error {
	return f.insist(ctx, func() error {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		return request(ctx)
	})
}

// publish returns when the server has stored data. A try may be repeated, so
// unless a second copy is harmless, a header must make the server refuse it.
func (f *Fleet) publish(ctx context.Context, subject string, data []byte, header nats.Header) (sequence uint64, err error) {
	err = f.insist(ctx, func() (err error) {
		sequence, err = f.outbox.send(subject, data, header)
		return err
	})
	return sequence, err
}

// get returns the message that read finds, or nil if there is none.
func (f *Fleet) get(ctx context.Context, read func(context.Context) (*jetstream.RawStreamMsg, error)) (msg *jetstream.RawStreamMsg, err error) {
	err = f.persist(ctx, func(ctx context.Context) (err error) {
		if msg, err = read(ctx); errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil
		}
		return err
	})
	return msg, err
}

// last returns the newest message on subject, or nil.
func (f *Fleet) last(ctx context.Context, s jetstream.Stream, subject string) (*jetstream.RawStreamMsg, error) {
	return f.get(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return s.GetLastMsgForSubject(ctx, subject)
	})
}

// next returns the first message on subject from a sequence on, or nil.
func (f *Fleet) next(ctx context.Context, s jetstream.Stream, subject string, from uint64) (*jetstream.RawStreamMsg, error) {
	return f.get(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return s.GetMsg(ctx, from, jetstream.WithGetMsgSubject(subject))
	})
}

// at returns the message with a sequence, or nil.
func (f *Fleet) at(ctx context.Context, s jetstream.Stream, sequence uint64) (*jetstream.RawStreamMsg, error) {
	return f.get(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) { return s.GetMsg(ctx, sequence) })
}

// remove deletes a message, unless it is gone already.
func (f *Fleet) remove(ctx context.Context, s jetstream.Stream, sequence uint64) error {
	return f.persist(ctx, func(ctx context.Context) error {
		err := s.DeleteMsg(ctx, sequence)
		if err != nil {
			// DeleteMsg's error does not say, except in its text, whether it is.
			if _, missing := s.GetMsg(ctx, sequence); errors.Is(missing, jetstream.ErrMsgNotFound) {
				return nil
			}
		}
		return err
	})
}

func hasCode(err error, codes ...server.ErrorIdentifier) bool {
	answer, ok := errors.AsType[*jetstream.APIError](err)
	return ok && server.IsNatsErr(&server.ApiError{ErrCode: uint16(answer.ErrorCode)}, codes...)
}

// isTaken reports whether a publish that expected an empty subject found a
// message there.
func isTaken(err error) bool { return hasCode(err, server.JSStreamWrongLastSequenceErrF) }

func isFull(err error) bool {
	if hasCode(err, server.JSStreamStoreFailedF) {
		text := err.Error()
		return strings.Contains(text, server.ErrMaxMsgs.Error()) || strings.Contains(text, server.ErrMaxBytes.Error())
	}
	return hasCode(err, server.JSAccountResourcesExceededErr, server.JSInsufficientResourcesErr)
}

// isLasting reports whether another try would get the same answer.
func isLasting(err error) bool {
	if _, answered := errors.AsType[*jetstream.APIError](err); answered {
		return isFull(err) || !hasCode(err,
			server.JSClusterNotAvailErr, server.JSClusterNotLeaderErr, server.JSStreamOfflineErr, server.JSConsumerOfflineErr,
			server.JSStreamStoreFailedF, server.JSStreamTooManyRequests, server.JSStreamNameExistErr,
			// Another write to the subject, or with the ID, is being replicated.
			server.JSStreamWrongLastSequenceConstantErr, server.JSStreamDuplicateMessageConflict)
	}
	return errors.Is(err, ErrClosed) || errors.Is(err, errSqueeze) ||
		errors.Is(err, nats.ErrMaxPayload) || errors.Is(err, nats.ErrConnectionClosed)
}
