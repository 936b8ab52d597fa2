package scope

import (
	"context"
	"fmt"
	"sync"

	"github.com/heddle/heddle/internal/task"
)

// Barrier holds its parties until all have arrived, round after round. There may
// be more parties than workers. Make one with [NewBarrier].
type Barrier struct {
	parties int

	mu      sync.Mutex
	waiting int
	round   chan struct{} // closed by the last to arrive
}

// NewBarrier returns a barrier for so many parties. With fewer than one, Wait
// returns an error.
func NewBarrier(parties int) *Barrier { return &Barrier{parties: parties} }

// Wait returns nil when every party has called it. A task that passes its context
// gives up its place meanwhile.
//
// If ctx ends first, Wait returns an error and the caller no longer counts as
// arrived. The others wait on, so give them a context that ends too, as the
// tasks of a scope have.
func (b *Barrier) Wait(ctx context.Context) error {
	switch {
	case ctx == nil:
		return task.ErrNilContext
	case b.parties < 1:
		return fmt.Errorf("scope: NewBarrier: parties is %d; it must be at least 1", b.parties)
	case ctx.Err() != nil:
		return task.Reason(ctx)
	}
	round := b.arrive()
	if round == nil {
		return nil
	}
	task.Sleep(ctx, round)

	b.mu.Lock()
	defer b.mu.Unlock()
	if b.round != round {
		return nil
	}
	b.waiting--
	return task.Reason(ctx)
}

// arrive returns the round to wait for, or nil to the party that completes it.
func (b *Barrier) arrive() chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.round == nil {
		b.round = make(chan struct{})
	}
	if b.waiting++; b.waiting == b.parties {
		close(b.round)
		b.waiting, b.round = 0, nil
	}
	return b.round
}
