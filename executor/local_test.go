package executor_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

// counter is unguarded, so that the race detector sees two tasks that share one.
type counter struct{ uses int }

type counters struct {
	*executor.Local[*counter]
	opened, closed list[*counter]
}

func newCounters(r *rig) *counters {
	c := new(counters)
	var err error
	c.Local, err = executor.NewLocal(r.Executor, func(context.Context) (*counter, error) {
		value := new(counter)
		c.opened.Add(value)
		return value, nil
	}, func(value *counter) error {
		value.uses++
		c.closed.Add(value)
		return nil
	})
	require.NoError(r.t, err)
	return c
}

// around returns a job that holds its counter during fn, and fails if anybody
// else has touched it.
func (c *counters) around(fn job) job {
	return func(ctx context.Context) error {
		value, err := c.Get(ctx)
		if err != nil {
			return err
		}
		value.uses++
		before := value.uses
		err = fn(ctx)
		if again, _ := c.Get(ctx); again != value || value.uses != before {
			return errors.New("the value was shared or replaced")
		}
		return err
	}
}

func (c *counters) counts() []int { return []int{len(c.opened.All()), len(c.closed.All())} }

func TestLocalIsMadeOnFirstUseAndKeptForEachWorker(t *testing.T) {
	bubble(t, config{Workers: 3}, func(t *testing.T, r *rig) {
		c := newCounters(r)
		for i := range 20 {
			r.post(c.around([]job{nothing, fails, panics, exits, takes(time.Second)}[i%5]), executor.WithAffinity(1+i%2))
		}
		r.idle()
		assert.Equal(t, []int{2, 0}, c.counts())
		assert.Equal(t, []*counter{{10}, {10}}, c.opened.All())
		require.NoError(t, r.Shutdown(t.Context()))
		assert.Equal(t, []int{2, 2}, c.counts())
	})
}

func TestLocalIsNotSharedByTasksThatOverlap(t *testing.T) {
	bubble(t, tiny, func(t *testing.T, r *rig) {
		c := newCounters(r)
		nested := chain(12, func(ctx context.Context, _ int, next job) error { return r.call(ctx, c.around(next)) })
		blocks := func(ctx context.Context) error { return executor.Blocking(ctx, takes(time.Second)) }
		for i := range 40 {
			r.post(c.around([]job{nested, blocks}[i%2]), []executor.Option{
				{}, executor.Dedicated(), executor.WithWhenFull(executor.CallerRuns), executor.WithRetry(retries{}), {},
			}[i%5])
		}
		require.NoError(t, r.Shutdown(t.Context()))
		assert.Empty(t, r.reports.All())
		assert.Equal(t, c.counts()[0], c.counts()[1])
	})
}

func TestLocalIsClosedOnShrinkOnceItsLeaseEnds(t *testing.T) {
	bubble(t, config{Workers: 3}, func(t *testing.T, r *rig) {
		c := newCounters(r)
		for id, length := range []time.Duration{0, 0, time.Minute} {
			r.post(c.around(takes(length)), executor.WithAffinity(id+1))
		}
		synctest.Wait()
		require.NoError(t, r.Resize(1))
		assert.Equal(t, []int{3, 1}, c.counts())
		assert.Zero(t, r.idle().Failed)
		assert.Equal(t, []int{3, 2}, c.counts())
	})
}

func TestLocalPassesOnItsErrors(t *testing.T) {
	bubble(t, tiny, func(t *testing.T, r *rig) {
		openErrs := []error{errCause, nil}
		local, err := executor.NewLocal(r.Executor, func(context.Context) (_ int, err error) {
			err, openErrs = openErrs[0], openErrs[1:]
			return 0, err
		}, func(int) error { return errBoom })
		require.NoError(t, err)
		var kept context.Context
		get := func(ctx context.Context) error {
			kept = ctx
			return errOf(ctx, local)
		}
		require.ErrorContains(t, get(t.Context()), "running task")
		require.ErrorContains(t, newRig(t, tiny).call(t.Context(), get), "of its executor")
		require.ErrorIs(t, r.call(t.Context(), get), errCause)
		r.run(get)
		require.ErrorContains(t, get(kept), "running task")

		require.NoError(t, r.Shutdown(t.Context()))
		require.ErrorIs(t, r.onlyReport(), errBoom)
		_, err = executor.NewLocal(r.Executor, valued(nothing), nil)
		require.ErrorIs(t, err, result.ErrShutdown)
	})
}

func TestGoexitWhileALocalClosesLosesNoTask(t *testing.T) {
	bubble(t, config{Workers: 2}, func(t *testing.T, r *rig) {
		local, err := executor.NewLocal(r.Executor, valued(nothing), func(int) error { return exits(t.Context()) })
		require.NoError(t, err)
		r.run(func(ctx context.Context) error { return errors.Join(errOf(ctx, local), r.Resize(1)) }, executor.WithAffinity(2))
		assert.ErrorIs(t, r.onlyReport(), result.ErrGoexit)
	})
}
