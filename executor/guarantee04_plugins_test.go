package executor_test

import (
	"context"
	"path"
	"runtime"
	"strings"
	"sync/atomic"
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

// brokenQueue is a FIFO with some methods replaced.
type brokenQueue struct {
	queue.TaskQueue
	fault string
	first queue.Task
}

func (q *brokenQueue) Push(task queue.Task) {
	if q.first == (queue.Task{}) {
		q.first = task
	}
	if q.panicIn("Push"); q.fault != "Push drops" || task.Sequence()%3 != 0 {
		q.TaskQueue.Push(task)
	}
}

func (q *brokenQueue) Peek() queue.Head {
	q.panicIn("Peek")
	return q.TaskQueue.Peek()
}

func (q *brokenQueue) Pop() queue.Task {
	switch q.panicIn("Pop"); q.fault {
	case "Pop returns nothing":
		return queue.Task{}
	case "Pop repeats itself":
		return q.first
	}
	return q.TaskQueue.Pop()
}

func (q *brokenQueue) DeleteFunc(gone func(queue.Task) bool) {
	q.panicIn("DeleteFunc")
	q.TaskQueue.DeleteFunc(func(task queue.Task) bool { return q.fault == "DeleteFunc deletes all" || gone(task) })
}

func (q *brokenQueue) panicIn(method string) {
	if q.fault == method+" panics" {
		panic(errBoom)
	}
}

type waitFunc func(misses int) waitstrategy.Step

func (f waitFunc) Next(misses int) waitstrategy.Step { return f(misses) }

type rateFunc func(key string) time.Duration

func (f rateFunc) Take(key string) time.Duration { return f(key) }

func TestGuarantee04NothingSilent_BrokenPluginIsNamedAndLosesNoTask(t *testing.T) {
	places := func(p policy.Placement) config {
		return config{Policy: policyFunc(func(policy.Task, policy.Workers) policy.Placement { return p })}
	}
	cases := map[string]config{
		"policyFunc: panics":          {Policy: policyFunc(func(policy.Task, policy.Workers) policy.Placement { panic(errBoom) })},
		"policyFunc: reads too far":   {Policy: policyFunc(func(_ policy.Task, w policy.Workers) policy.Placement { return policy.Placement{Worker: w.Load(9)} })},
		"policyFunc: negative worker": places(policy.Placement{Worker: -1}),
		"policyFunc: no such worker":  places(policy.Placement{Worker: 2}),
		"policyFunc: run too long":    places(policy.Placement{Run: policy.MaxRun + 1}),
		"waitFunc: panics":            {Wait: waitFunc(func(int) waitstrategy.Step { panic(errBoom) })},
		"waitFunc: unknown step":      {Wait: waitFunc(func(int) waitstrategy.Step { return 99 })},
		"rateFunc: panics":            {RateLimit: rateFunc(func(string) time.Duration { panic(errBoom) })},
	}
	for _, fault := range []string{
		"Push panics", "Peek panics", "Pop panics", "DeleteFunc panics",
		"Push drops", "Pop returns nothing", "Pop repeats itself", "DeleteFunc deletes all",
	} {
		cases["brokenQueue: "+fault] = config{Queue: func() queue.TaskQueue { return &brokenQueue{TaskQueue: queue.FIFO()(), fault: fault} }}
	}
	var made atomic.Int32
	cases["Config.Queue: later returns nil"] = config{Queue: func() queue.TaskQueue {
		if made.Add(1) > 1 {
			return nil
		}
		return queue.Heap()()
	}}

	each(t, cases, func(t *testing.T, c config) {
		plugin, _, _ := strings.Cut(path.Base(t.Name()), ":")
		c.Workers = 2
		bubble(t, c, func(t *testing.T, r *rig) {
			release := r.holdAll()
			for i := range 100 {
				r.post(nothing, executor.WithAffinity(i%3))
				for range 2 {
					r.start(r.never(), executor.WithPriority(executor.High)).Cancel()
				}
			}
			release()
			assert.EqualValues(t, 102, r.idle().Completed)
			require.NotEmpty(t, r.reports.All())
			assert.ErrorContains(t, r.reports.All()[0], plugin)
		})
	})
}

// A test's OnError may well call t.Fatal.
func TestGuarantee04NothingSilent_GoexitInOnErrorCostsNoWorker(t *testing.T) {
	bubble(t, config{
		Workers: 1,
		Wait: waitFunc(func(misses int) waitstrategy.Step {
			if misses > 1 {
				panic(errBoom)
			}
			return waitstrategy.StepSpin
		}),
		OnError: func(context.Context, error) { runtime.Goexit() },
	}, func(t *testing.T, r *rig) {
		for range 3 {
			r.post(fails)
			synctest.Wait()
			r.run(nothing)
			synctest.Wait()
		}
		assert.EqualValues(t, 3, r.idle().Completed)
	})
}

func TestGuarantee04NothingSilent_StrategyThatNeverParksStillDoes(t *testing.T) {
	bubble(t, config{Workers: 1, Wait: waitFunc(func(int) waitstrategy.Step { return waitstrategy.StepSpin })}, func(t *testing.T, r *rig) {
		r.run(nothing)
		assert.Positive(t, r.idle().Parks)
	})
}
