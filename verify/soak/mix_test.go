package soak_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/parallel"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/scope"
)

// batch submits one task for each of entries.
type batch func(ctx context.Context, r *rig, entries []entry)

// mix is drawn from evenly. The dear kinds come in small batches, so that they
// meet the others often and take little of the time.
var mix = []struct {
	most   int
	submit batch
}{
	{4096, postPlain}, {4096, postPlain}, {4096, postPlain}, {2048, inTask(postPlain)},
	{512, inScope}, {256, inTask(inScope)}, {256, inLoop}, {256, inTask(inLoop)},
	{256, futures}, {64, inTask(futures)}, {8, oneByOne}, {16, chain},
	{32, postWithOptions}, {32, postKeyed}, {8, cancelled}, {4, retried}, {2, postFaulty},
}

func (r *rig) produce(entries []entry) {
	for len(entries) > 0 {
		kind := mix[below(len(mix))]
		n := min(1+below(kind.most), len(entries))
		kind.submit(context.Background(), r, entries[:n])
		entries = entries[n:]
	}
}

func postPlain(ctx context.Context, r *rig, entries []entry) {
	for i := range entries {
		entries[i].notePost(r.Post(ctx, entries[i].fn))
	}
}

func postFaulty(ctx context.Context, r *rig, entries []entry) {
	for i := range entries {
		entries[i].notePost(r.Post(ctx, entries[i].misbehave(below(8))))
	}
}

func postWithOptions(ctx context.Context, r *rig, entries []entry) {
	for i := range entries {
		entries[i].notePost(r.Post(ctx, entries[i].fn, []executor.Option{
			executor.WithPriority(executor.Lowest + below[executor.Priority](5)),
			executor.WithAffinity(below(maxWorkers)),
			executor.WithTimeout(time.Hour),
			executor.WithWhenFull(executor.Reject),
			executor.WithWhenFull(executor.CallerRuns),
		}[i%5]))
	}
}

func postKeyed(ctx context.Context, r *rig, entries []entry) {
	key := executor.WithKey([]string{"a", "b", "c"}[below(3)])
	last := -1 // only the key guards it
	for i := range entries {
		entries[i].notePost(r.Post(ctx, func(ctx context.Context) error {
			if last >= i {
				r.note(fmt.Errorf("task %d of a key ran after task %d", i, last))
			}
			last = i
			return entries[i].fn(ctx)
		}, key))
	}
}

// await waits to the end even if ctx has ended, since the ledger must know.
func await(ctx context.Context, e *entry, future *result.Future[struct{}]) {
	_, err := future.Get(ctx)
	if ctx.Err() != nil {
		_, err = future.Get(context.WithoutCancel(ctx))
	}
	e.noteResult(err)
}

func futures(ctx context.Context, r *rig, entries []entry) {
	pending := make([]*result.Future[struct{}], len(entries))
	for i := range entries {
		pending[i] = executor.Submit(ctx, r.Executor, entries[i].compute)
	}
	for i, future := range pending {
		await(ctx, &entries[i], future)
	}
}

func oneByOne(ctx context.Context, r *rig, entries []entry) {
	for i := range entries {
		futures(ctx, r, entries[i:i+1])
	}
}

// inTask has the first entry's task submit the others.
func inTask(submit batch) batch {
	return func(ctx context.Context, r *rig, entries []entry) {
		await(ctx, &entries[0], executor.Submit(ctx, r.Executor, func(ctx context.Context) (struct{}, error) {
			if len(entries) > 1 {
				submit(ctx, r, entries[1:])
			}
			return entries[0].compute(ctx)
		}))
	}
}

func chain(ctx context.Context, r *rig, entries []entry) { inTask(chain)(ctx, r, entries) }

func noteGroup(entries []entry, err error, items bool) {
	all := ran
	if err != nil {
		all = unknown
	}
	for i := range entries {
		entries[i].fate, entries[i].item = all, items
	}
}

func inScope(ctx context.Context, r *rig, entries []entry) {
	group := scope.New(ctx, r.Executor)
	for i := range entries {
		group.Go(ctx, entries[i].fn)
	}
	noteGroup(entries, group.Wait(), false)
}

func inLoop(ctx context.Context, r *rig, entries []entry) {
	noteGroup(entries, parallel.For(ctx, r.Executor, len(entries), func(ctx context.Context, i int) error { return entries[i].fn(ctx) }), true)
}

// cancelled races a cancellation or a deadline with each task.
func cancelled(ctx context.Context, r *rig, entries []entry) {
	for i := range entries {
		handle := executor.Start(ctx, r.Executor, entries[i].compute, executor.WithDeadline(time.Now().Add(below(20*time.Microsecond))))
		if i%2 == 0 {
			handle.Cancel()
		}
		await(ctx, &entries[i], handle.Future())
	}
}

type retryAtOnce struct{}

func (retryAtOnce) Delay(int, error) (time.Duration, bool) { return 0, true }

var errFirstAttempt = errors.New("the first attempt fails")

func retried(ctx context.Context, r *rig, entries []entry) {
	for i := range entries {
		await(ctx, &entries[i], executor.Submit(ctx, r.Executor, func(ctx context.Context) (struct{}, error) {
			if info, _ := executor.Current(ctx); info.Attempt == 1 {
				return struct{}{}, errFirstAttempt
			}
			return entries[i].compute(ctx)
		}, executor.WithRetry(retryAtOnce{})))
	}
}
