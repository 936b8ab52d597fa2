package execdebug

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/queue"
	"github.com/heddle/heddle/waitstrategy"
)

var errBroken = errors.New("broken")

type unnamedPolicy struct{ policy.SchedulingPolicy }

func TestShowsThePluginsInForce(t *testing.T) {
	f := newFixture(t, executor.Config{Workers: 2, Queue: queue.Aging(time.Second), QueueCapacity: executor.Unbounded})
	assert.Equal(t, configView{
		Policy: "affinity_then_least_loaded", Queue: "aging(1s)", Wait: "park",
		Workers: 2, QueueCapacity: -1, WhenFull: "block", Stealing: true,
	}, f.view().Config)

	require.NoError(t, errors.Join(f.ex.SetPolicy(unnamedPolicy{policy.RoundRobin()}), f.ex.SetWaitStrategy(waitstrategy.Yield()), f.ex.Resize(3)))
	config := f.view().Config
	assert.Equal(t, "execdebug.unnamedPolicy yield 3", fmt.Sprint(config.Policy, " ", config.Wait, " ", config.Workers))
}

func TestShowsEachWorkersQueueAndTask(t *testing.T) {
	inBubble(t, executor.Config{Workers: 2}, func(t *testing.T, f *fixture) {
		f.post("parent", func(ctx context.Context) error {
			_ = taking(3*time.Second, nil)(ctx)
			_ = await(ctx, f.ex, "child", taking(4*time.Second, nil), executor.WithAffinity(2))
			return forever(ctx)
		}, executor.WithAffinity(2), executor.WithKey("k"))
		f.post("apart", forever, executor.Dedicated())
		synctest.Sleep(5 * time.Second)
		f.post("queued", forever, executor.WithAffinity(2))

		view := f.view()
		assert.Equal(t, workerView{ID: 1}, view.Workers[0])
		assert.Equal(t, 1, view.Workers[1].Queued)
		assert.Equal(t, "child 2s on 2", describe(*view.Workers[1].Task))
		assert.ElementsMatch(t, []string{"parent 5s on 2", "apart 5s on 0"}, []string{describe(view.Oldest[0]), describe(view.Oldest[1])})
		assert.Equal(t, "child", view.Oldest[2].Name)

		synctest.Sleep(5 * time.Second)
		task := f.view().Workers[1].Task
		assert.Equal(t, "parent 10s on 2", describe(*task))
		assert.Equal(t, "k", task.Key)
	})
}

func describe(task taskView) string {
	return fmt.Sprintf("%s %vs on %d", task.Name, task.Age, task.Worker)
}

func TestFollowsATaskThroughItsAttempts(t *testing.T) {
	inBubble(t, executor.Config{Workers: 1}, func(t *testing.T, f *fixture) {
		f.post("flaky", taking(5*time.Second, errBroken), executor.WithRetry(onceMore(10*time.Second)))
		synctest.Sleep(7 * time.Second)
		view := f.view()
		assert.Nil(t, view.Workers[0].Task)
		assert.True(t, view.Oldest[0].Retrying)
		assert.True(t, view.Failures[0].Retried)

		synctest.Sleep(11 * time.Second)
		task := f.view().Workers[0].Task
		assert.Equal(t, "flaky 3s on 1", describe(*task))
		assert.Equal(t, 2, task.Attempt)

		f.waitIdle()
		view = f.view()
		assert.Empty(t, view.Oldest)
		assert.False(t, view.Failures[0].Retried)
	})
}

func TestAChildThatNeverRanDoesNotEndItsParent(t *testing.T) {
	inBubble(t, executor.Config{Workers: 1}, func(t *testing.T, f *fixture) {
		f.post("parent", func(ctx context.Context) error {
			_ = f.ex.Post(ctx, nil) // the refusal is looked for on the page
			return forever(ctx)
		})
		synctest.Sleep(0)
		view := f.view()
		assert.Len(t, view.Oldest, 1)
		assert.Equal(t, "rejected", view.Failures[0].Status)
	})
}

func TestFailuresAreRecentBoundedAndCounted(t *testing.T) {
	inBubble(t, executor.Config{Workers: 1}, func(t *testing.T, f *fixture) {
		for i := range 2 * maxFailures {
			f.post("old", taking(0, fmt.Errorf("number %d", i)))
		}
		f.post("bomb", func(context.Context) error { panic("boom") })
		f.post("slow", forever, executor.WithTimeout(time.Second))
		f.post(strings.Repeat("€", 1000), taking(0, errors.New(strings.Repeat("e", 1<<20))))
		for range 1000 {
			f.post("flood", taking(0, errBroken))
		}
		f.post("cancelled", taking(0, nil), executor.WithCancellation(cancelledAfter(time.Millisecond)))
		f.waitIdle()

		failures := f.view().Failures
		require.Len(t, failures, maxFailures)
		assert.Equal(t, "flood 1000 failed broken", fmt.Sprint(failures[0].Task, " ", failures[0].Count, " ", failures[0].Status, " ", failures[0].Error))
		assert.Equal(t, strings.Repeat("€", maxName/3)+"…", failures[1].Task)
		assert.Len(t, failures[1].Error, maxError+len("…"))
		assert.Equal(t, "timed_out", failures[2].Status)
		assert.Contains(t, failures[3].Stack, "snapshot_test.go")
		assert.Equal(t, "number 99", failures[4].Error)
	})
}

func cancelledAfter(d time.Duration) context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	time.AfterFunc(d, cancel)
	return ctx
}

func TestRecordsAgreeWithStatsUnderLoad(t *testing.T) {
	f := newFixture(t, executor.Config{Workers: 40}, ProfileLabels())
	var producers sync.WaitGroup
	for range 4 {
		producers.Go(func() {
			for range 500 {
				assert.NoError(t, f.ex.Post(t.Context(), func(ctx context.Context) error {
					_ = await(ctx, f.ex, "child", taking(0, errBroken), executor.WithRetry(onceMore(0)))
					return nil
				}))
			}
		})
	}
	for range 20 {
		f.view()
	}
	producers.Wait()
	f.waitIdle()

	view := f.view()
	assert.Empty(t, view.Oldest)
	require.Len(t, view.Failures, 2)
	assert.Equal(t, []uint64{2000, 2000, 2000, 2000}, []uint64{view.Totals.Failed, view.Totals.Retries, view.Failures[0].Count, view.Failures[1].Count})
}
