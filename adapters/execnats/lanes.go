package execnats

import (
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/heddle/heddle/executor"
)

// lane is the durable consumer of one kind at one priority. A worker has lanes
// only for the kinds that it handles, so it never sees another kind's tasks.
type lane struct {
	kind     string // as a token
	priority executor.Priority
	tasks    string // the filter for its tasks
	pulls    string // the subject for pull requests

	// Under Worker.mu.
	ready    bool      // it may have a task
	missing  bool      // nothing answers for its consumer
	bell     string    // the reply subject of its newest bell
	bellEnds time.Time // when to give that bell up, and hang another
	lastPull uint64    // for turns among lanes of one priority
}

func (f *Fleet) openLanes(ctx context.Context, kind string) ([]*lane, error) {
	var lanes []*lane
	for priority := executor.Highest; priority >= executor.Lowest; priority-- {
		l := &lane{kind: kind, priority: priority, tasks: f.layout.task(kind, priority.String(), "*"), ready: true}
		l.pulls = jetstream.DefaultAPIPrefix + "CONSUMER.MSG.NEXT." + f.layout.tasks() + "." + consumerName(kind, priority)
		if err := f.persist(ctx, func(ctx context.Context) error { return f.createConsumer(ctx, l) }); err != nil {
			return nil, err
		}
		lanes = append(lanes, l)
	}
	return lanes, nil
}

func (f *Fleet) createConsumer(ctx context.Context, l *lane) error {
	name := consumerName(l.kind, l.priority)
	_, err := f.js.CreateOrUpdateConsumer(ctx, f.layout.tasks(), jetstream.ConsumerConfig{
		Durable:       name,
		FilterSubject: l.tasks,
		AckPolicy:     jetstream.AckExplicitPolicy,
		AckWait:       f.config.AckWait,
		// Past MaxDeliver a task would stay in the stream, unseen, for ever.
		MaxDeliver: -1,
		// A task that waits for its time counts as pending, and must keep no
		// other out. Workers bound what they fetch by themselves.
		MaxAckPending: -1,
		// Each idle worker has a bell waiting.
		MaxWaiting: 1 << 16,
	})
	if err != nil {
		return fmt.Errorf("execnats: consumer %s: %w", name, err)
	}
	return nil
}

// before reports whether l is to be pulled before other.
func (l *lane) before(other *lane) bool {
	if l.priority != other.priority {
		return l.priority > other.priority
	}
	return l.lastPull < other.lastPull
}
