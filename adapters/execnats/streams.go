package execnats

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// streams are the handles of the streams that [layout] describes.
type streams struct{ tasks, outcomes, attempts, dead jetstream.Stream }

// openStreams creates the streams, or brings them in line with the config.
func (f *Fleet) openStreams(ctx context.Context) error {
	c, l := f.config, f.layout
	for _, s := range []struct {
		handle         *jetstream.Stream
		name, subjects string
		adjust         func(*jetstream.StreamConfig)
	}{
		{&f.tasks, l.tasks(), "task.>", func(s *jetstream.StreamConfig) {
			s.Retention, s.Discard = jetstream.WorkQueuePolicy, jetstream.DiscardNew
			s.MaxMsgs = cmp.Or(c.MaxTasks, s.MaxMsgs, defaultMaxTasks)
			s.MaxBytes = cmp.Or(c.MaxBytes, s.MaxBytes, defaultMaxBytes)
		}},
		{&f.outcomes, l.outcomes(), "out.>", func(s *jetstream.StreamConfig) {
			s.MaxAge = cmp.Or(c.ResultTTL, s.MaxAge, defaultResultTTL)
			s.Duplicates = min(s.Duplicates, s.MaxAge) // the server insists
		}},
		{&f.attempts, l.attempts(), "attempt.>", func(s *jetstream.StreamConfig) {
			s.MaxMsgsPerSubject, s.AllowMsgTTL = 1, true
		}},
		{&f.dead, l.dead(), "dead.>", func(s *jetstream.StreamConfig) { s.Discard = jetstream.DiscardNew }},
	} {
		err := f.persist(ctx, func(ctx context.Context) (err error) {
			*s.handle, err = f.openStream(ctx, s.name, l.subject(s.subjects), s.adjust)
			return err
		})
		if err != nil {
			return fmt.Errorf("execnats: stream %s (is JetStream enabled, with room and enough servers?): %w", s.name, err)
		}
	}
	return nil
}

func (f *Fleet) openStream(ctx context.Context, name, subjects string, adjust func(*jetstream.StreamConfig)) (jetstream.Stream, error) {
	stream, err := f.js.Stream(ctx, name)
	if errors.Is(err, nats.ErrNoResponders) {
		return nil, jetstream.ErrJetStreamNotEnabled
	}
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		config := jetstream.StreamConfig{Name: name, Subjects: []string{subjects}, Replicas: f.config.Replicas}
		if config.Replicas == 0 && f.conn.ConnectedClusterName() != "" {
			config.Replicas = 3
		}
		adjust(&config)
		return f.js.CreateStream(ctx, config)
	}
	if err != nil {
		return nil, err
	}
	info := stream.CachedInfo()
	config := info.Config
	config.Replicas = cmp.Or(f.config.Replicas, config.Replicas)
	adjust(&config)
	if reflect.DeepEqual(config, info.Config) {
		return stream, nil
	}
	if squeezes(config.MaxMsgs, info.Config.MaxMsgs, info.State.Msgs) || squeezes(config.MaxBytes, info.Config.MaxBytes, info.State.Bytes) {
		return nil, fmt.Errorf("%w: it holds %d tasks in %d bytes", errSqueeze, info.State.Msgs, info.State.Bytes)
	}
	return f.js.UpdateStream(ctx, config)
}

var errSqueeze = errors.New("a lower MaxTasks or MaxBytes could drop tasks; let the stream drain to half of the new limit first")

// squeezes reports whether a limit is lowered to near what is in use. The server
// enforces a new limit by dropping the oldest messages, even with DiscardNew.
// The margin is for tasks that arrive meanwhile.
func squeezes(limit, before int64, used uint64) bool {
	return limit > 0 && (limit < before || before < 0) && used > uint64(limit)/2
}
