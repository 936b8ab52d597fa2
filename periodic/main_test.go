package periodic_test

import (
	"context"
	"errors"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/internal/bubble"
	"github.com/heddle/heddle/periodic"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var errBroken = errors.New("broken")

const second = time.Second

func inBubble(t *testing.T, test func(*testing.T, *bubble.Executor)) {
	t.Helper()
	bubble.Run(t, executor.Config{Workers: 4}, test)
}

func start(t *testing.T, ex *bubble.Executor, s periodic.Schedule, fn func(context.Context) error, opts ...periodic.Option) *periodic.Job {
	t.Helper()
	job, err := periodic.Start(ex.Executor, s, fn, opts...)
	require.NoError(t, err)
	return job
}

// lasting returns a function that marks its start, and takes d whatever its context says.
func lasting(ex *bubble.Executor, d time.Duration) func(context.Context) error {
	return func(ctx context.Context) error {
		defer time.Sleep(d)
		return ex.Mark(ctx)
	}
}

func failing(ex *bubble.Executor) func(context.Context) error {
	return func(ctx context.Context) error { return errors.Join(ex.Mark(ctx), errBroken) }
}

func untilCancelled(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

func isDone(job *periodic.Job) bool {
	select {
	case <-job.Done():
		return true
	default:
		return false
	}
}

// counts are the runs, skips, failures and refusals of job.
func counts(job *periodic.Job) [4]uint64 {
	stats := job.Stats()
	return [4]uint64{stats.Runs, stats.Skips, stats.Failures, stats.Refusals}
}
