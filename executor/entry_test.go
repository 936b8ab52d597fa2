package executor

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/internal/task"
)

// A task whose entry is overwritten looks stale to its worker, and never runs.
// The window is a few instructions, which the public API hits too seldom.
func TestWorkerThatATaskHasLeftCannotOverwriteItsEntry(t *testing.T) {
	const staleEntry, moves = 1, 200_000
	moving := task.New(func(context.Context) error { return nil })
	history := moving.KeepHistory(1)
	left, joined := &worker{id: 1}, &worker{id: 2}

	var stop atomic.Bool
	var feeder sync.WaitGroup
	defer feeder.Wait()
	defer stop.Store(true)
	feeder.Go(func() {
		for !stop.Load() {
			left.noteEntry(moving, staleEntry)
		}
	})

	overwritten := 0
	for move := range uint64(moves) {
		entry := staleEntry + 1 + move
		history.Entry.Store(0)
		moving.Move(task.Queued, left.id, 0)
		moving.Move(task.Queued, joined.id, 0)
		if _, ok := joined.noteEntry(moving, entry); !ok || history.Entry.Load() != entry {
			overwritten++
		}
	}
	require.Zero(t, overwritten)
}
