package execfx_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/fx"

	"github.com/heddle/heddle/adapters/execconfig"
	"github.com/heddle/heddle/adapters/execfx"
	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/policy/policytest"
	"github.com/heddle/heddle/queue"
	"github.com/heddle/heddle/queue/queuetest"
	"github.com/heddle/heddle/waitstrategy"
	"github.com/heddle/heddle/waitstrategy/waittest"
)

// Confine pins the tasks that have a flag to the last worker.
type Confine struct {
	Flag uint32 `koanf:"flag"`
}

func (c Confine) Place(task policy.Task, workers policy.Workers) policy.Placement {
	if task.Flags()&c.Flag != 0 {
		return policy.Placement{Worker: workers.Len() - 1, Pinned: true}
	}
	return policy.LeastLoaded().Place(task, workers)
}

// ByKey pins the tasks of a key to one worker, whose cache has that key's data.
type ByKey struct{ seed maphash.Seed }

func (b *ByKey) Place(task policy.Task, workers policy.Workers) policy.Placement {
	if task.Key() == "" {
		placement := policy.LeastLoaded().Place(task, workers)
		placement.Concurrent = b
		return placement
	}
	hash := int(maphash.String(b.seed, task.Key()) >> 33)
	return policy.Placement{Worker: hash % workers.Len(), Pinned: true, Concurrent: b}
}

// Cheapest reads a task's flags as its cost, and runs the cheapest first.
type Cheapest struct{ tasks []queue.Task }

func NewCheapest() queue.Factory { return func() queue.TaskQueue { return new(Cheapest) } }

func (q *Cheapest) Push(task queue.Task) {
	at, _ := slices.BinarySearchFunc(q.tasks, task, func(a, b queue.Task) int {
		return cmp.Or(cmp.Compare(a.Flags(), b.Flags()), cmp.Compare(a.Sequence(), b.Sequence()))
	})
	q.tasks = slices.Insert(q.tasks, at, task)
}

func (q *Cheapest) Peek() queue.Head { return queue.Head{Task: q.tasks[0]} }

func (q *Cheapest) Pop() queue.Task {
	task := q.tasks[0]
	q.tasks[0], q.tasks = queue.Task{}, q.tasks[1:] // let go of the task
	return task
}

func (q *Cheapest) DeleteFunc(gone func(queue.Task) bool) {
	q.tasks = slices.DeleteFunc(q.tasks, gone)
}

// Market says whether latency is worth CPU time just now.
type Market struct{ Open atomic.Bool }

// WhileOpen looks again a few times, but only while the market is open.
type WhileOpen struct{ market *Market }

func (w WhileOpen) Next(misses int) waitstrategy.Step {
	if misses <= 100 && w.market.Open.Load() {
		return waitstrategy.StepYield
	}
	return waitstrategy.StepPark
}

func ConfinePlugin() execconfig.Plugin {
	return execconfig.Policy("confine", func(settings Confine) (policy.SchedulingPolicy, error) {
		if settings.Flag == 0 {
			return nil, errors.New("flag is missing")
		}
		return settings, nil
	})
}

func CheapestPlugin() execconfig.Plugin {
	return execconfig.Queue("cheapest", execconfig.NoSettings(NewCheapest))
}

func WhileOpenPlugin(market *Market) execconfig.Plugin {
	return execconfig.WaitStrategy("while_open", func(struct{}) (waitstrategy.WaitStrategy, error) {
		return WhileOpen{market}, nil
	})
}

func TestOutsidePluginsConform(t *testing.T) {
	market := new(Market)
	market.Open.Store(true)
	require.NoError(t, policytest.TestPolicy(Confine{Flag: 1}))
	require.NoError(t, policytest.TestPolicy(&ByKey{maphash.MakeSeed()}))
	require.NoError(t, queuetest.TestQueue(NewCheapest()))
	require.NoError(t, waittest.TestStrategy(WhileOpen{market}))
}

func startWithPlugins(t *testing.T, keys string, options ...fx.Option) *app {
	plugins := fx.Options(
		execfx.Plugin(ConfinePlugin),
		execfx.Plugin(CheapestPlugin),
		execfx.Plugin(WhileOpenPlugin), // fx supplies the *Market
	)
	file := writeConfig(t, "executors: {default: {"+keys+"}}")
	return start(t, plugins, fx.Supply(new(Market)), execfx.ConfigFile(file), fx.Options(options...))
}

func TestAnOutsidePolicyDecides(t *testing.T) {
	a := startWithPlugins(t, "workers: 5, policy: {name: confine, flag: 4}")
	for range 20 {
		info, err := executor.Submit(t.Context(), a.named(""), func(ctx context.Context) (executor.Info, error) {
			info, _ := executor.Current(ctx)
			return info, nil
		}, executor.WithFlags(4)).Get(t.Context())
		require.NoError(t, err)
		assert.Equal(t, 5, info.WorkerID)
	}
}

func TestAnOutsideQueueDecides(t *testing.T) {
	a, j := startWithPlugins(t, "workers: 1, queue: cheapest"), new(journal)
	a.named("").Pause()
	for _, cost := range []uint32{2, 3, 1} {
		a.post("", j.after(0, fmt.Sprint(cost)), executor.WithFlags(cost))
	}
	require.NoError(t, a.stop())
	assert.Equal(t, []string{"1", "2", "3"}, j.all())
}

// counted records the most misses that a strategy has let a worker reach.
type counted struct {
	waitstrategy.WaitStrategy
	most *atomic.Int64
}

func (c counted) Next(misses int) waitstrategy.Step {
	c.most.Store(max(c.most.Load(), int64(misses)))
	return c.WaitStrategy.Next(misses)
}

func TestAnOutsideWaitStrategyDecides(t *testing.T) {
	for open, want := range map[bool]int64{true: 101, false: 1} {
		synctest.Test(t, func(t *testing.T) {
			var most atomic.Int64
			a := startWithPlugins(t, "workers: 1, wait_strategy: counted", execfx.Plugin(func(market *Market) execconfig.Plugin {
				market.Open.Store(open)
				return execconfig.WaitStrategy("counted", execconfig.NoSettings(func() waitstrategy.WaitStrategy { return counted{WhileOpen{market}, &most} }))
			}))
			a.post("", nothing)
			synctest.Wait()
			assert.Equal(t, want, most.Load())
		})
	}
}
