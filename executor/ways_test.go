package executor_test

import (
	"context"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/queue"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/waitstrategy"
)

// receipt is what any way of submitting gives back. Post has no status.
type receipt struct {
	wait   job
	status func() result.Status
}

// way is one of the ways to hand a task to an executor.
type way func(ctx context.Context, r *rig, fn job, opts ...executor.Option) receipt

func byPost(ctx context.Context, r *rig, fn job, opts ...executor.Option) receipt {
	done := make(chan error, 1)
	if err := r.Post(ctx, fn, append(opts, executor.OnDone(func(err error) { done <- err }))...); err != nil {
		done <- err
	}
	receive := sync.OnceValue(func() error { return <-done })
	return receipt{wait: func(context.Context) error { return receive() }}
}

func bySubmit(ctx context.Context, r *rig, fn job, opts ...executor.Option) receipt {
	f := r.submit(ctx, fn, opts...)
	return receipt{func(ctx context.Context) error { return errOf(ctx, f) }, f.Status}
}

func byStart(ctx context.Context, r *rig, fn job, opts ...executor.Option) receipt {
	h := executor.Start(ctx, r.Executor, valued(fn), opts...)
	return receipt{func(ctx context.Context) error { return errOf(ctx, h) }, h.Status}
}

func byTask(ctx context.Context, r *rig, fn job, opts ...executor.Option) receipt {
	task, err := executor.NewTask(fn, opts...)
	assert.NoError(r.t, err) //nolint:testifylint // Require is for the test's own goroutine.
	if err := r.Enqueue(ctx, task); err != nil {
		assert.Equal(r.t, err, task.Err())
	}
	return receipt{task.Wait, task.Status}
}

var (
	waysWithFuture = map[string]way{"Submit": bySubmit, "Start": byStart, "Task": byTask}
	allWays        = map[string]way{"Post": byPost, "Submit": bySubmit, "Start": byStart, "Task": byTask}

	policies = map[string]func() policy.SchedulingPolicy{
		"affinity_then_least_loaded": policy.AffinityThenLeastLoaded, "least_loaded": policy.LeastLoaded,
		"round_robin": policy.RoundRobin, "affinity": policy.Affinity,
	}
	queues = map[string]queue.Factory{
		"heap": queue.Heap(), "fifo": queue.FIFO(), "lifo": queue.LIFO(),
		"deadline": queue.Deadline(), "aging": queue.Aging(time.Millisecond),
	}
	waits = map[string]waitstrategy.WaitStrategy{
		"park": waitstrategy.Park(), "yield": waitstrategy.Yield(), "spin": waitstrategy.Spin(), "backoff": waitstrategy.Backoff(),
	}
)

func namesOf[T any](cases map[string]T) []string { return slices.Sorted(maps.Keys(cases)) }

// each runs a subtest for each case.
func each[T any](t *testing.T, cases map[string]T, test func(*testing.T, T)) {
	t.Helper()
	for _, name := range namesOf(cases) {
		t.Run(name, func(t *testing.T) { test(t, cases[name]) })
	}
}

// eachBubble is each, with an executor on fake time for each case.
func eachBubble[T any](t *testing.T, c config, cases map[string]T, test func(*testing.T, *rig, T)) {
	t.Helper()
	each(t, cases, func(t *testing.T, value T) {
		bubble(t, c, func(t *testing.T, r *rig) { test(t, r, value) })
	})
}

// withEachPlugin returns base with each plugin in turn, and without stealing.
func withEachPlugin(base config) map[string]config {
	configs := map[string]config{}
	vary := func(name string, change func(*config)) {
		c := base
		change(&c)
		configs[name] = c
	}
	for name, p := range policies {
		vary(name, func(c *config) { c.Policy = p() })
	}
	for name, q := range queues {
		vary(name, func(c *config) { c.Queue = q })
	}
	for name, w := range waits {
		vary(name, func(c *config) { c.Wait = w })
	}
	vary("no_stealing", func(c *config) { c.NoStealing = true })
	return configs
}

// underEachPlugin runs test on fake time for each of withEachPlugin.
func underEachPlugin(t *testing.T, base config, test func(*testing.T, *rig)) {
	t.Helper()
	each(t, withEachPlugin(base), func(t *testing.T, c config) { bubble(t, c, test) })
}

// hooks is an observer made of functions, which may be nil.
type hooks struct {
	started        func(context.Context, executor.Info) context.Context
	ended, retried func(context.Context, executor.Info)
}

func (h hooks) TaskStarted(ctx context.Context, info executor.Info) context.Context {
	if h.started == nil {
		return ctx
	}
	return h.started(ctx, info)
}

func (h hooks) TaskEnded(ctx context.Context, info executor.Info) {
	if h.ended != nil {
		h.ended(ctx, info)
	}
}

func (h hooks) AttemptFailed(ctx context.Context, info executor.Info) {
	if h.retried != nil {
		h.retried(ctx, info)
	}
}

func (hooks) AttemptStarted(context.Context, executor.Info) {}

func (h hooks) only() []executor.Observer { return []executor.Observer{h} }

func recordEndings(to *list[executor.Info]) []executor.Observer {
	return hooks{ended: func(_ context.Context, info executor.Info) { to.Add(info) }}.only()
}

// policyFunc is a scheduling policy made of a function.
type policyFunc func(policy.Task, policy.Workers) policy.Placement

func (f policyFunc) Place(task policy.Task, workers policy.Workers) policy.Placement {
	return f(task, workers)
}

// byFlags queues a task on the worker whose index is its flags, and pins it
// there if it has an affinity.
var byFlags = policyFunc(func(task policy.Task, _ policy.Workers) policy.Placement {
	if id := task.Affinity(); id > 0 {
		return policy.Placement{Worker: id - 1, Pinned: true}
	}
	return policy.Placement{Worker: int(task.Flags())}
})

// retries is a retry policy with a fixed delay.
type retries struct {
	attempts int
	delay    time.Duration
}

func (p retries) Delay(attempt int, _ error) (time.Duration, bool) {
	return p.delay, attempt < p.attempts
}

// takes returns a job that lasts d on a bubble's clock, whatever its context does.
func takes(d time.Duration) job {
	return func(context.Context) error {
		time.Sleep(d)
		return nil
	}
}

// elapsed returns how long fn took.
func elapsed(fn func()) time.Duration {
	start := time.Now()
	fn()
	return time.Since(start)
}

// within returns a context that ends d from now.
func within(t *testing.T, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

// gauge records the most tasks that were inside it at once.
type gauge struct {
	mu        sync.Mutex
	now, most int
}

func (g *gauge) add(n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.now += n
	g.most = max(g.most, g.now)
}

func (g *gauge) peak() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.most
}

func (g *gauge) around(fn job) job {
	return func(ctx context.Context) error {
		g.add(1)
		defer g.add(-1)
		return fn(ctx)
	}
}
