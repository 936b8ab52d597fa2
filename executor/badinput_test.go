package executor_test

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/queue"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/waitstrategy"
)

var noContext context.Context

func TestNewNamesEachBadField(t *testing.T) {
	cases := map[string]config{
		"Config.Workers is -1; it must be from 0 to 100000":            {Workers: -1},
		"Config.Workers is 100001":                                     {Workers: executor.MaxWorkers + 1},
		"Config.QueueCapacity is -1; it must be from 0 to 100000000":   {QueueCapacity: -1},
		"Config.QueueCapacity is 100000001":                            {QueueCapacity: executor.MaxQueueCapacity + 1},
		"Config.WhenFull is 3; it must be Block, Reject or CallerRuns": {WhenFull: 3},
		"Config.DefaultTimeout is -1s":                                 {DefaultTimeout: -time.Second},
		"Config.Observers[1] is nil":                                   {Observers: []executor.Observer{hooks{}, nil}},
		"Config.Queue: the factory returned nil":                       {Queue: func() queue.TaskQueue { return nil }},
		"Config.Queue: panic: boom":                                    {Queue: func() queue.TaskQueue { panic(errBoom) }},
	}
	for want, c := range cases {
		for _, build := range []func(config) (*executor.Executor, error){executor.New, executor.NewInline} {
			ex, err := build(c)
			require.ErrorContains(t, err, want)
			assert.Nil(t, ex)
		}
	}
	_, err := executor.New(config{Workers: -1, QueueCapacity: -1})
	assert.Regexp(t, `(?s)Workers.*QueueCapacity`, err)
}

func TestLimitsThemselvesAreAccepted(t *testing.T) {
	workers := scaled(1_000, executor.MaxWorkers)
	ex, err := executor.New(config{Workers: workers, QueueCapacity: executor.MaxQueueCapacity})
	require.NoError(t, err)
	last := executor.Submit(t.Context(), ex, func(ctx context.Context) (int, error) {
		return infoOf(ctx).WorkerID, nil
	}, executor.WithAffinity(workers))
	id, err := last.Get(t.Context())
	require.NoError(t, errors.Join(err, ex.Shutdown(t.Context())))
	assert.Equal(t, workers, id)
}

func TestZeroConfigHasDefaults(t *testing.T) {
	r := newRig(t, config{})
	got := r.Config()
	assert.Equal(t, "default", r.Name())
	assert.Equal(t, runtime.GOMAXPROCS(0), got.Workers)
	assert.Equal(t, 1024, got.QueueCapacity)
	assert.Equal(t, executor.Block, got.WhenFull)
	assert.IsType(t, policy.AffinityThenLeastLoaded(), got.Policy)
	assert.IsType(t, queue.Heap()(), got.Queue())
	assert.Equal(t, waitstrategy.Park(), got.Wait)
}

type invalidRetries struct{ retries }

func (invalidRetries) Validate() error { return errBoom }

func TestBadOptionIsNamed(t *testing.T) {
	cases := map[string]executor.Option{
		"WithPriority: unknown priority 3":  executor.WithPriority(executor.Highest + 1),
		"WithPriority: unknown priority -3": executor.WithPriority(executor.Lowest - 1),
		"WithTimeout: the timeout is -1s":   executor.WithTimeout(-time.Second),
		"WithCancellation: ctx is nil":      executor.WithCancellation(noContext),
		"WithAffinity: workerID is -1":      executor.WithAffinity(-1),
		"WithWhenFull: the action is -1":    executor.WithWhenFull(-1),
		"WithRetry: policy is nil":          executor.WithRetry(nil),
		"WithRetry: boom":                   executor.WithRetry(invalidRetries{}),
		"OnDone: fn is nil":                 executor.OnDone(nil),
	}
	bubble(t, config{}, func(t *testing.T, r *rig) {
		ctx, key := t.Context(), executor.WithKey("k")
		for want, opt := range cases {
			for _, err := range []error{
				r.Post(ctx, r.never(), key, opt), r.call(ctx, r.never(), opt),
				errOf(ctx, r.start(r.never(), opt)), r.Spread(ctx, 2, r.never(), opt),
			} {
				require.ErrorIs(t, err, result.ErrRejected)
				require.ErrorContains(t, err, want)
			}
			_, err := executor.NewTask(nothing, opt)
			require.ErrorContains(t, err, want)
			_, err = executor.ResolveOptions(opt)
			require.ErrorContains(t, err, want)
		}
		assert.EqualValues(t, 4*len(cases), r.idle().Rejected)
		require.ErrorContains(t, r.Post(ctx, r.never(), executor.Dedicated(), executor.WithRetry(retries{})), "Dedicated cannot be combined")
	})
}

// entrances are the calls that take a context, an executor and a function.
var entrances = map[string]func(context.Context, *executor.Executor, job) error{
	"Post": func(ctx context.Context, ex *executor.Executor, fn job) error { return ex.Post(ctx, fn) },
	"Submit": func(ctx context.Context, ex *executor.Executor, fn job) error {
		return errOf(context.Background(), executor.Submit(ctx, ex, valued(fn)))
	},
	"Start": func(ctx context.Context, ex *executor.Executor, fn job) error {
		h := executor.Start(ctx, ex, valued(fn))
		h.Cancel()
		<-h.Done()
		return errOf(context.Background(), h)
	},
	"Fork a": func(ctx context.Context, ex *executor.Executor, fn job) error { return ex.Fork(ctx, fn, nothing) },
	"Fork b": func(ctx context.Context, ex *executor.Executor, fn job) error { return ex.Fork(ctx, nothing, fn) },
	"Spread": func(ctx context.Context, ex *executor.Executor, fn job) error { return ex.Spread(ctx, 2, fn) },
}

func TestNilArgumentOfASubmissionIsNamed(t *testing.T) {
	eachBubble(t, config{}, entrances, func(t *testing.T, r *rig, enter func(context.Context, *executor.Executor, job) error) {
		refused := func(err error, want string) {
			require.ErrorIs(t, err, result.ErrRejected)
			require.ErrorContains(t, err, want)
		}
		r.stream(nothing)
		refused(enter(noContext, r.Executor, r.never()), "ctx is nil")
		refused(enter(t.Context(), r.Executor, nil), "fn is nil")
		refused(enter(t.Context(), nil, r.never()), "executor is nil")
		refused(enter(t.Context(), new(executor.Executor), r.never()), "executor.New")
	})
}

func TestBadArgumentOfAnyOtherCallIsNamed(t *testing.T) {
	bubble(t, config{Workers: 2}, func(t *testing.T, r *rig) {
		ctx := t.Context()
		var none *executor.Executor
		task := newTask(t, nothing)
		local := newCounters(r)
		second := func(_ any, err error) error { return err }
		for want, errs := range map[string][]error{
			"ctx is nil": {
				r.WaitIdle(noContext), r.Shutdown(noContext), executor.ShutdownAll(noContext, r.Executor),
				executor.Blocking(noContext, nothing), task.Wait(noContext), errOf(noContext, r.start(nothing)),
				r.Enqueue(noContext, newTask(t, nothing)), newTask(t, nothing).Run(noContext), second(local.Get(noContext)),
			},
			"executor is nil": {
				none.WaitIdle(ctx), none.Shutdown(ctx), executor.ShutdownAll(ctx, r.Executor, none), none.Resize(1),
				none.Enqueue(ctx, task), none.SetPolicy(policy.RoundRobin()), none.SetWaitStrategy(waitstrategy.Park()),
				second(executor.NewLocal(none, valued(nothing), nil)), second(none.PostAll(ctx, []job{nothing})),
			},
			"fn is nil": {executor.Blocking(ctx, nil), second(executor.NewTask(nil))},
			"make one with executor.NewTask": {
				r.Enqueue(ctx, nil), r.Enqueue(ctx, new(executor.Task)), new(executor.Task).Run(ctx), new(executor.Task).Wait(ctx),
			},
			"Resize: n is 0; it must be from 1 to 100000": {r.Resize(0)},
			"Resize: n is 100001":                         {r.Resize(executor.MaxWorkers + 1)},
			"Spread: n is 0":                              {r.Spread(ctx, 0, r.never())},
			"SetPolicy: p is nil":                         {r.SetPolicy(nil)},
			"SetWaitStrategy: w is nil":                   {r.SetWaitStrategy(nil)},
			"NewLocal: open is nil":                       {second(executor.NewLocal[int](r.Executor, nil, nil))},
		} {
			for i, err := range errs {
				require.ErrorContains(t, err, want, "call %d", i)
			}
		}
		assert.Equal(t, 2, r.Workers())
		assert.NoError(t, r.Enqueue(ctx, task), "the executor and the task are unharmed")
	})
}
