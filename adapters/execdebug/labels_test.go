package execdebug

import (
	"context"
	"errors"
	"regexp"
	"runtime/pprof"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/scope"
)

func goroutineProfile() string {
	var profile strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&profile, 1)
	return profile.String()
}

var labelLine = regexp.MustCompile(`# labels: (.*)`)

// ownLabels returns the labels that a profile shows for this goroutine.
func ownLabels() string {
	for stack := range strings.SplitSeq(goroutineProfile(), "\n\n") {
		if match := labelLine.FindStringSubmatch(stack); match != nil && strings.Contains(stack, "execdebug.ownLabels") {
			return match[1]
		}
	}
	return ""
}

func expectLabels(t *testing.T, want string) func(context.Context) error {
	return func(context.Context) error {
		assert.Equal(t, want, ownLabels())
		return nil
	}
}

func TestNoLabelsUnlessAsked(t *testing.T) {
	f := newFixture(t, executor.Config{})
	require.NoError(t, await(t.Context(), f.ex, "plain", expectLabels(t, "")))
}

func TestWaiterGetsItsLabelsBackAndWorkerKeepsNone(t *testing.T) {
	inBubble(t, executor.Config{Workers: 1}, func(t *testing.T, f *fixture) {
		f.post("parent", func(ctx context.Context) error {
			var err error
			pprof.Do(ctx, pprof.Labels("phase", "b"), func(ctx context.Context) {
				err = await(ctx, f.ex, "child", expectLabels(t, `{"executor":"default", "phase":"b", "task":"child"}`))
				assert.JSONEq(t, `{"executor":"default", "phase":"b", "task":"parent"}`, ownLabels())
			})
			assert.JSONEq(t, `{"executor":"default", "task":"parent"}`, ownLabels())
			return errors.Join(err, f.ex.Post(ctx, expectLabels(t, `{"executor":"default", "task":"next"}`), executor.WithName("next")))
		})
		f.waitIdle()
		assert.Equal(t, uint64(3), f.ex.Stats().Completed)
		assert.NotContains(t, goroutineProfile(), `"task":`)
	}, ProfileLabels())
}

func TestCallerThatRunsTasksKeepsItsLabels(t *testing.T) {
	inBubble(t, executor.Config{Workers: 1, QueueCapacity: 1, WhenFull: executor.CallerRuns}, func(t *testing.T, f *fixture) {
		pprof.Do(t.Context(), pprof.Labels("route", "/a"), func(ctx context.Context) {
			const caller, task = `{"route":"/a"}`, `{"executor":"default", "route":"/a", "task":"part"}`
			for range 20 {
				s := scope.New(ctx, f.ex)
				s.Go(ctx, expectLabels(t, task), executor.WithName("part"))
				require.NoError(t, s.Wait())
				require.JSONEq(t, caller, ownLabels())
			}

			f.waitIdle()
			f.ex.Pause()
			f.post("filler", forever)
			require.NoError(t, f.ex.Post(ctx, expectLabels(t, task), executor.WithName("part")))
			assert.JSONEq(t, caller, ownLabels())
		})
	}, ProfileLabels())
}

func TestEachAttemptIsLabelledAndNoOtherGoroutine(t *testing.T) {
	inBubble(t, executor.Config{Workers: 1}, func(t *testing.T, f *fixture) {
		var seen []string
		flaky := func(context.Context) error {
			seen = append(seen, ownLabels())
			return errBroken
		}
		f.post("flaky", flaky, executor.WithRetry(onceMore(time.Second)))
		f.waitIdle()
		const want = `{"executor":"default", "task":"flaky"}`
		assert.Equal(t, []string{want, want}, seen)

		f.post("flaky", flaky, executor.WithRetry(onceMore(time.Hour)))
		synctest.Sleep(time.Second)
		assert.NotContains(t, goroutineProfile(), `"task":`)
		pprof.Do(t.Context(), pprof.Labels("route", "/clear"), func(context.Context) {
			require.Equal(t, 1, f.ex.Clear(), "the task ends on this goroutine")
			assert.JSONEq(t, `{"route":"/clear"}`, ownLabels())
		})
	}, ProfileLabels())
}
