package execfx_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/fx"

	"github.com/heddle/heddle/adapters/execfx"
	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/periodic"
	"github.com/heddle/heddle/result"
)

func TestNeedsOutliveTheDrainInEitherOrderOfParameters(t *testing.T) {
	for name, constructor := range map[string]any{
		"executor first": func(*executor.Executor, *database) {},
		"database first": func(*database, *executor.Executor) {},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				j := new(journal)
				var ex *executor.Executor
				// A module ahead of ours, so that its parameters set the order.
				app := fx.New(fx.NopLogger, fx.Module("server", fx.Invoke(constructor)), execfx.Module, j.database(), fx.Populate(&ex))
				require.NoError(t, app.Start(t.Context()))
				require.NoError(t, ex.Post(t.Context(), j.after(time.Second, "saved")))
				require.NoError(t, app.Stop(t.Context()))
				assert.Equal(t, []string{"saved", "database closed"}, j.all())
			})
		})
	}
}

func TestNeedsReachesNamedValues(t *testing.T) {
	type replica struct {
		fx.In
		DB *database `name:"replica"`
	}
	synctest.Test(t, func(t *testing.T) {
		j := new(journal)
		a := start(t, execfx.Needs[replica](), fx.Provide(fx.Annotated{Name: "replica", Target: j.newDatabase}))
		a.post("", j.after(time.Second, "read"))
		require.NoError(t, a.stop())
		assert.Equal(t, []string{"read", "database closed"}, j.all())
	})
}

func TestDrainingTasksUseOtherExecutorsInBothDirections(t *testing.T) {
	for _, first := range []int{0, 1} {
		synctest.Test(t, func(t *testing.T) {
			j := new(journal)
			a := start(t, withIO(), j.database())
			var hop func(n int) func(context.Context) error
			hop = func(n int) func(context.Context) error {
				if n >= 1000 {
					return j.after(time.Second, "arrived")
				}
				return func(ctx context.Context) error {
					pass(time.Duration(n%3) * time.Millisecond)
					return a.executors[(n+1)%2].Post(ctx, hop(n+1))
				}
			}
			a.executors[first].Pause()
			require.NoError(t, a.executors[first].Post(t.Context(), hop(first)))
			require.NoError(t, a.stop())
			assert.Equal(t, []string{"arrived", "database closed"}, j.all())
		})
	}
}

func TestOutsideWorkCannotProlongTheDrain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, posted := start(t, withIO()), make(chan error, 1)
		a.post("", func(context.Context) error {
			pass(time.Second)
			posted <- a.named("io").Post(t.Context(), nothing)
			return nil
		})
		require.NoError(t, a.stop())
		assert.ErrorIs(t, <-posted, result.ErrShutdown)
	})
}

func TestAnExecutorThatCancelsServesTheDrainFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		j := new(journal)
		a := start(t, execfx.Executor(executor.Config{Name: "io", Workers: 2, CancelOnShutdown: true}))
		a.post("io", func(ctx context.Context) error {
			<-ctx.Done()
			return j.after(time.Second, "cleaned up")(ctx)
		})
		a.post("", func(ctx context.Context) error {
			pass(time.Second)
			_, err := executor.Submit(ctx, a.named("io"), func(ctx context.Context) (int, error) { return 0, j.after(0, "served")(ctx) }).Get(ctx)
			return err
		})
		began := time.Now()
		require.NoError(t, a.stop())
		assert.Equal(t, []string{"served", "cleaned up"}, j.all())
		assert.Equal(t, 2*time.Second, time.Since(began))
	})
}

func TestStuckTasksLeaveTimeForTheRest(t *testing.T) {
	for name, want := range map[string]time.Duration{"one executor": 12 * time.Second, "two": 12 * time.Second, "and a job": 13500 * time.Millisecond} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				j, gate := new(journal), make(chan struct{})
				defer close(gate)
				stuck := func(ctx context.Context) error { <-gate; return ctx.Err() }
				spans, tracers := batchedTracers()
				defer func() { assert.NoError(t, tracers.Shutdown(t.Context())) }()
				options := []fx.Option{j.database(), fx.Supply(tracers), execfx.Executor(executor.Config{Workers: 4})}
				if name != "one executor" {
					options = append(options, withIO())
				}
				if name == "and a job" {
					options = append(options, execfx.Periodic(func() execfx.Job { return execfx.Job{Schedule: periodic.After(time.Second), Run: stuck} }))
				}
				a := start(t, options...)
				a.post("", stuck, executor.WithName("stuck"))
				a.post("", func(ctx context.Context) error {
					<-ctx.Done()
					return j.after(100*time.Millisecond, "cleaned up")(ctx)
				}, executor.WithName("polite"))
				pass(2 * time.Second)
				began := time.Now()
				require.ErrorContains(t, a.stop(), `"stuck"`)
				assert.Equal(t, want, time.Since(began))
				assert.Equal(t, []string{"cleaned up", "database closed"}, j.all())
				require.Len(t, spans.GetSpans(), 1)
				assert.Equal(t, "polite", spans.GetSpans()[0].Name)
				assert.Equal(t, 1, a.logs.FilterMessage("executor cut off").Len())
			})
		})
	}
}

func TestJobsOutliveTheStartAndEndBeforeTheDrain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		j := new(journal)
		var jobs *execfx.Jobs
		a := start(t, withIO(), j.database(), fx.Populate(&jobs), execfx.Periodic(func(*database) execfx.Job {
			return execfx.Job{Name: "sweep", Executor: "io", Schedule: periodic.Every(time.Second), Run: j.after(500*time.Millisecond, "swept")}
		}))
		a.post("", j.after(10*time.Second, "drained"))
		pass(2100 * time.Millisecond)
		require.NoError(t, a.stop())
		assert.Equal(t, []string{"swept", "swept", "drained", "database closed"}, j.all())
		assert.EqualValues(t, 2, a.named("io").Stats().Completed)
		require.Len(t, jobs.All(), 1)
		assert.Equal(t, "sweep", jobs.All()[0].Name())
	})
}

func TestABadJobStopsTheStartAndTheOtherJobs(t *testing.T) {
	for want, bad := range map[string]execfx.Job{
		`no executor is named "oi"`: {Executor: "oi", Schedule: periodic.Every(time.Hour), Run: nothing},
		`periodic job "sweep"`:      {Name: "sweep", Run: nothing},
	} {
		var jobs *execfx.Jobs
		app := build(fx.Populate(&jobs), execfx.Periodic(func() execfx.Job { return bad }),
			execfx.Periodic(func() execfx.Job { return execfx.Job{Schedule: periodic.Every(time.Hour), Run: nothing} }))
		require.ErrorContains(t, app.Start(t.Context()), want)
		for _, job := range jobs.All() {
			assert.True(t, job.Stats().Ended)
		}
	}
}
