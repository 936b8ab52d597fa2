package execnats

import (
	"cmp"
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"
)

var errVanished = errors.New("execnats: the task is gone and has no outcome: that expired before this process could read it, or the task was deleted")

// sweep ends the futures that no feed will ever settle. It asks the server only
// about those that have been pending for a whole ResultTTL.
func (f *Fleet) sweep() {
	var old []*waiter
	for pause(f.life, cmp.Or(f.outcomes.CachedInfo().Config.MaxAge, defaultResultTTL)) {
		for _, w := range old {
			if w.verify(f.life) != nil {
				break // the server is out of reach, and the next sweep tries again
			}
		}
		old = f.allWaiters()
	}
}

// verify looks for the task and then for its outcome. The outcome is stored
// before the task is removed, so no ending falls between the two.
func (w *waiter) verify(ctx context.Context) error {
	w.mu.Lock()
	pending := w.stored && !w.settled
	w.mu.Unlock()
	if !pending {
		return nil
	}
	if task, err := w.findTask(ctx); task != nil || err != nil {
		return err
	}
	ended, err := w.findEnding(ctx)
	if ended != nil {
		w.receive(*ended)
	} else if err == nil {
		w.fail(errVanished)
	}
	return err
}

// findTask returns the stored task, or nil.
func (w *waiter) findTask(ctx context.Context) (*jetstream.RawStreamMsg, error) {
	f := w.fleet
	if w.sequence != 0 {
		return f.at(ctx, f.tasks, w.sequence)
	}
	return f.last(ctx, f.tasks, f.layout.task(w.route.kind, "*", w.route.key))
}
