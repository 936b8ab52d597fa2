package executor_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

// rally returns a job that posts itself to each of rigs in turn, hits times.
func rally(hits int, rigs ...*rig) job {
	return chain(hits, func(ctx context.Context, level int, next job) error {
		time.Sleep(time.Second)
		return rigs[level%len(rigs)].Post(ctx, next)
	})
}

func TestShutdownAllDrainsExecutorsThatUseEachOther(t *testing.T) {
	bubble(t, tiny, func(t *testing.T, a *rig) {
		b, c := newRig(t, tiny), newRig(t, tiny)
		a.post(rally(9, a, b, c))
		b.Pause()
		done := aside(func() error { return executor.ShutdownAll(t.Context(), a.Executor, b.Executor, c.Executor) })
		for _, r := range []*rig{a, b, c} {
			require.ErrorIs(t, r.Post(t.Context(), r.never()), result.ErrShutdown)
		}
		require.NoError(t, <-done)
		assert.EqualValues(t, 10, a.Stats().Completed+b.Stats().Completed+c.Stats().Completed)
	})
}

func TestShutdownAllCancelsOnlyOnceTheOthersHaveDrained(t *testing.T) {
	bubble(t, tiny, func(t *testing.T, drains *rig) {
		cancels := newRig(t, config{Workers: 2, CancelOnShutdown: true})
		endless := cancels.start(untilCancelled)
		user := drains.start(after(time.Minute, func(ctx context.Context) error { return cancels.call(ctx, nothing) }))
		require.NoError(t, executor.ShutdownAll(t.Context(), cancels.Executor, drains.Executor))
		assert.Equal(t, result.Completed, user.Status())
		assert.Equal(t, result.Cancelled, endless.Status())
		assert.Equal(t, time.Minute, endless.Duration())
	})
}

func TestShutdownAllPastItsContextNamesEachExecutor(t *testing.T) {
	bubble(t, config{Name: "disk"}, func(t *testing.T, a *rig) {
		b := newRig(t, config{Name: "mail"})
		a.hold()
		b.hold()
		assert.Equal(t, time.Second, elapsed(func() {
			err := executor.ShutdownAll(within(t, time.Second), a.Executor, b.Executor)
			require.ErrorIs(t, err, context.DeadlineExceeded)
			assert.Regexp(t, `(?s)disk.*1 running.*mail.*1 running`, err)
		}))
	})
}

func TestShutdownAllFromATaskStartsTheDrain(t *testing.T) {
	bubble(t, tiny, func(t *testing.T, a *rig) {
		b := newRig(t, tiny)
		a.run(func(ctx context.Context) error {
			return errors.Join(executor.ShutdownAll(ctx, a.Executor, b.Executor), b.call(ctx, nothing))
		})
		require.ErrorIs(t, b.Post(t.Context(), b.never()), result.ErrShutdown)
		assert.NoError(t, executor.ShutdownAll(t.Context()))
	})
}
