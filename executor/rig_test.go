package executor_test

import (
	"context"
	"errors"
	"os"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/heddle/heddle/executor"
	common "github.com/heddle/heddle/internal/bubble"
	"github.com/heddle/heddle/result"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type (
	config = executor.Config
	job    = func(context.Context) error
)

var (
	errBoom  = errors.New("boom")
	errCause = errors.New("the cause")
)

func nothing(context.Context) error { return nil }
func fails(context.Context) error   { return errBoom }
func panics(context.Context) error  { panic(errBoom) }

func exits(context.Context) error {
	runtime.Goexit()
	return nil
}

func untilCancelled(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

// scaled returns full if HEDDLE_SCALE=1, and otherwise a size that suits -race.
func scaled(quick, full int) int {
	if os.Getenv("HEDDLE_SCALE") == "1" {
		return full
	}
	return quick
}

// list is a log that can make jobs.
type list[T any] struct{ common.Log[T] }

// adds returns a job that adds item.
func (l *list[T]) adds(item T) job {
	return func(context.Context) error {
		l.Add(item)
		return nil
	}
}

// rig is an executor under test. At the end of the test it is shut down, and
// its counts must add up.
type rig struct {
	*executor.Executor
	t       *testing.T
	reports list[error]
}

func newRig(t *testing.T, c config) *rig { return rigOf(t, executor.New, c) }

func rigOf(t *testing.T, build func(config) (*executor.Executor, error), c config) *rig {
	t.Helper()
	r := &rig{t: t}
	if c.OnError == nil {
		c.OnError = func(_ context.Context, err error) { r.reports.Add(err) }
	}
	var err error
	r.Executor, err = build(c)
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, r.Shutdown(context.Background()))
		assertSettled(t, r.Stats())
	})
	return r
}

func assertSettled(t assert.TestingT, s executor.Stats) {
	assert.Equal(t, s.Submitted, s.Completed+s.Failed+s.Cancelled+s.TimedOut+s.Rejected, "the endings must add up")
	assert.Equal(t, [4]int{}, [4]int{s.Pending, s.Active, s.Blocked, s.Keys}, "pending, active, blocked, keys")
}

// bubble runs test on fake time, with an executor.
func bubble(t *testing.T, c config, test func(*testing.T, *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, newRig(t, c)) })
}

func (r *rig) post(fn job, opts ...executor.Option) {
	r.t.Helper()
	assert.NoError(r.t, r.Post(r.t.Context(), fn, opts...))
}

func (r *rig) submit(ctx context.Context, fn job, opts ...executor.Option) *result.Future[int] {
	return executor.Submit(ctx, r.Executor, valued(fn), opts...)
}

func (r *rig) start(fn job, opts ...executor.Option) *executor.Handle[int] {
	return executor.Start(r.t.Context(), r.Executor, valued(fn), opts...)
}

// call submits fn and waits for it.
func (r *rig) call(ctx context.Context, fn job, opts ...executor.Option) error {
	return errOf(ctx, r.submit(ctx, fn, opts...))
}

// run is call from outside, for a task that must succeed.
func (r *rig) run(fn job, opts ...executor.Option) {
	r.t.Helper()
	assert.NoError(r.t, r.call(r.t.Context(), fn, opts...))
}

const answer = 42

func valued(fn job) func(context.Context) (int, error) {
	if fn == nil {
		return nil
	}
	return func(ctx context.Context) (int, error) { return answer, fn(ctx) }
}

func errOf[F interface {
	Get(context.Context) (int, error)
}](ctx context.Context, future F) error {
	_, err := future.Get(ctx)
	return err
}

// idle waits for the executor, and returns its final stats.
func (r *rig) idle() executor.Stats {
	r.t.Helper()
	require.NoError(r.t, r.WaitIdle(r.t.Context()))
	stats := r.Stats()
	assertSettled(r.t, stats)
	return stats
}

// gate returns a job that ignores its context and returns once open is called,
// which is at the end of the test at the latest.
func (r *rig) gate() (wait job, open func()) {
	opened := make(chan struct{})
	open = sync.OnceFunc(func() { close(opened) })
	r.t.Cleanup(open)
	return func(context.Context) error {
		<-opened
		return nil
	}, open
}

// hold starts a task that runs until release is called.
func (r *rig) hold(opts ...executor.Option) (release func()) {
	wait, release := r.gate()
	started := make(chan struct{})
	r.post(func(ctx context.Context) error {
		close(started)
		return wait(ctx)
	}, opts...)
	<-started
	return release
}

// holdAll is hold for every worker.
func (r *rig) holdAll() (release func()) {
	releases := make([]func(), r.Workers())
	for i := range releases {
		releases[i] = r.hold()
	}
	return func() {
		for _, release := range releases {
			release()
		}
	}
}

// never returns a job that fails the test if it runs.
func (r *rig) never() job {
	return func(context.Context) error {
		r.t.Error("a task ran that must not")
		return nil
	}
}

// aside calls fn on a new goroutine, and returns when the bubble is at rest.
func aside(fn func() error) <-chan error {
	done := make(chan error, 1)
	go func() { done <- fn() }()
	synctest.Wait()
	return done
}

func countOf(c executor.Counts, status result.Status) uint64 {
	return map[result.Status]uint64{
		result.Completed: c.Completed, result.Failed: c.Failed, result.Cancelled: c.Cancelled,
		result.TimedOut: c.TimedOut, result.Rejected: c.Rejected,
	}[status]
}

func infoOf(ctx context.Context) executor.Info {
	info, _ := executor.Current(ctx)
	return info
}

func ended(cause error) context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	cancel(cause)
	return ctx
}
