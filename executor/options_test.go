package executor_test

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

func TestOptionsCanBeReadBack(t *testing.T) {
	deadline, further := time.Now().Add(time.Hour), context.Background()
	opts := []executor.Option{
		executor.WithName("earlier"), {}, executor.WithName("name"), executor.WithKey("key"),
		executor.WithPriority(executor.Low), executor.WithAffinity(2), executor.WithFlags(math.MaxUint32),
		executor.WithTimeout(time.Hour), executor.WithDeadline(deadline), executor.WithCancellation(further),
		executor.WithWhenFull(executor.Reject), executor.WithRetry(retries{attempts: 1}),
		executor.Detached(), executor.AllowAfterStop(), executor.NewTrace(),
	}
	want := executor.Options{
		Name: "name", Key: "key", Priority: executor.Low, Affinity: 2, Flags: math.MaxUint32,
		Timeout: time.Hour, HasTimeout: true, Deadline: deadline, Cancellation: further,
		WhenFull: executor.Reject, HasWhenFull: true, Retry: retries{attempts: 1},
		Detached: true, AllowAfterStop: true, NewTrace: true,
	}
	got, err := executor.ResolveOptions(opts...)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	assert.Equal(t, want, newTask(t, nothing, opts...).Options())

	newRig(t, config{}).run(func(ctx context.Context) error {
		assert.Equal(t, want, infoOf(ctx).Options)
		return nil
	}, opts...)
}

func TestEachTaskHasItsOwnOptions(t *testing.T) {
	bubble(t, config{Workers: 2}, func(t *testing.T, r *rig) {
		for i := range uint32(streamLength) {
			name, flags := strconv.Itoa(int(i/7)), i/3
			r.post(func(ctx context.Context) error {
				info := infoOf(ctx)
				assert.Equal(t, []any{name, flags}, []any{info.Name, info.Flags})
				return nil
			}, executor.WithName(name), executor.WithFlags(flags))
		}
		assert.EqualValues(t, streamLength, r.idle().Completed)
	})
}

func TestCurrentDescribesTheTask(t *testing.T) {
	for _, outside := range []context.Context{t.Context(), noContext} {
		_, ok := executor.Current(outside)
		assert.False(t, ok)
	}
	r := newRig(t, config{Name: "mail", Workers: 2, DefaultTimeout: time.Hour})
	var info executor.Info
	r.post(func(ctx context.Context) error {
		info = infoOf(request(ctx, 1))
		return nil
	}, executor.WithAffinity(2), executor.WithName("send"))
	r.idle()
	assert.NotZero(t, info.TaskID)
	assert.Equal(t, []any{"mail", "send", 2, 1, 1, result.Running, true, true, time.Hour},
		[]any{info.Executor, info.Label(), info.WorkerID, info.WorkerIndex, info.Attempt, info.Status, info.Posted, info.Detached, info.Timeout})
}

func TestOnDoneIsCalledOnceForEachAcceptedTask(t *testing.T) {
	bubble(t, config{Workers: 1, QueueCapacity: 1, WhenFull: executor.Reject}, func(t *testing.T, r *rig) {
		var calls list[string]
		note := func(name string) executor.Option {
			return executor.OnDone(func(err error) { calls.Add(fmt.Sprint(name, " ", err == nil)) })
		}
		r.post(failsUntil(2), executor.WithRetry(retries{attempts: 2}), note("first"), note("second"))
		r.idle()
		r.hold()
		r.post(r.never(), note("cleared"))
		require.Error(t, r.Post(t.Context(), r.never(), note("refused")))
		r.Clear()
		assert.Equal(t, []string{"first true", "second true", "cleared false"}, calls.All())
	})
}

func TestObserversSeeEachStepWithExactTimes(t *testing.T) {
	var start time.Time
	var steps list[string]
	note := func(step string) func(context.Context, executor.Info) {
		return func(ctx context.Context, info executor.Info) {
			steps.Add(fmt.Sprint(step, " ", info.Attempt, info.Status, ctx.Value(spanKey{}), ctx.Err(), info.StartedAt.Sub(start)))
		}
	}
	observer := hooks{retried: note("retried"), ended: note("ended"), started: func(ctx context.Context, info executor.Info) context.Context {
		note("started")(ctx, info)
		return context.WithValue(ctx, spanKey{}, 7)
	}}
	bubble(t, config{Observers: observer.only()}, func(t *testing.T, r *rig) {
		start = time.Now()
		r.post(failsUntil(3), executor.WithRetry(retries{3, time.Second}))
		r.idle()
		assert.Equal(t, []string{
			"started 1 running <nil> <nil> 0s", "retried 1 failed 7 <nil> 0s",
			"retried 2 failed 7 <nil> 1s", "ended 3 completed 7 <nil> 0s",
		}, steps.All())
	})
}
