package execdebug

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/periodic"
)

func TestNewNamesEachBadOption(t *testing.T) {
	_, err := New(Option{}, WithStallThreshold(-time.Second), WithStallLog(nil))
	for _, want := range []string{"the threshold is -1s", "log is nil"} {
		assert.ErrorContains(t, err, want)
	}
}

func TestWatchRefusesWhatItCannotShow(t *testing.T) {
	f := newFixture(t, executor.Config{})
	require.ErrorContains(t, f.monitor.Watch(nil), "executor is nil")
	require.ErrorContains(t, f.monitor.Watch(new(executor.Executor)), "executor is nil")
	require.ErrorContains(t, f.monitor.Watch(newFixture(t, executor.Config{}).ex), "Config.Observers")
	require.ErrorContains(t, f.monitor.Watch(f.observed(executor.Config{})), `another executor is named "default"`)
	require.NoError(t, f.monitor.Watch(f.ex), "a second call changes nothing")

	require.ErrorContains(t, f.monitor.WatchJob(nil), "nil or empty")
	job, err := periodic.Start(f.observed(executor.Config{Name: "other"}), periodic.Every(time.Hour), forever)
	require.NoError(t, err)
	require.ErrorContains(t, f.monitor.WatchJob(job), "pass that to Watch first")
	assert.Len(t, f.page().Executors, 1)
}

func TestExecutorLeavesThePageOnceDrained(t *testing.T) {
	inBubble(t, executor.Config{}, func(t *testing.T, f *fixture) {
		f.post("deaf", func(context.Context) error { return taking(time.Minute, nil)(context.Background()) })
		synctest.Sleep(0)
		go func() { assert.NoError(t, f.ex.Shutdown(context.Background())) }()
		synctest.Sleep(time.Second)
		assert.Equal(t, "shutting_down", f.view().State)
		synctest.Sleep(time.Minute)
		assert.Empty(t, f.page().Executors)

		require.NoError(t, f.monitor.Watch(f.observed(executor.Config{Workers: 7})))
		assert.Len(t, f.view().Workers, 7, "its name is free again")
	})
}

func TestHandlerIsReadOnlyAndServesOnlyItsAssets(t *testing.T) {
	f := newFixture(t, executor.Config{})
	for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodDelete} {
		assert.Equal(t, http.StatusMethodNotAllowed, f.request(method, "/").Code)
	}
	assert.Equal(t, http.StatusOK, f.request(http.MethodHead, "/any/path").Code)
	assert.Equal(t, http.StatusBadRequest, f.request(http.MethodGet, "/?format=xml").Code)
	assert.Equal(t, http.StatusNotFound, f.request(http.MethodGet, "/?asset=../handler.go").Code)

	page := f.request(http.MethodGet, "/")
	assert.Contains(t, page.Header().Get("Content-Security-Policy"), "default-src 'none'")
	entries, err := assets.ReadDir("assets")
	require.NoError(t, err)
	for _, entry := range entries {
		if name := entry.Name(); name != "page.html" {
			assert.Contains(t, page.Body.String(), `"?asset=`+name+`"`)
			asset := f.request(http.MethodGet, "/?asset="+name)
			assert.Equal(t, http.StatusOK, asset.Code, name)
			assert.NotContains(t, strings.ReplaceAll(asset.Body.String(), "http://www.w3.org/2000/svg", ""), "://", name)
		}
	}
}

func TestJobsAreShownUntilTheyEnd(t *testing.T) {
	inBubble(t, executor.Config{}, func(t *testing.T, f *fixture) {
		start := time.Now()
		job, err := periodic.Start(f.ex, periodic.Every(time.Minute), taking(0, errBroken), periodic.WithTaskOptions(executor.WithName("purge")))
		require.NoError(t, err)
		require.NoError(t, f.monitor.WatchJob(job))
		require.NoError(t, f.monitor.WatchJob(job))
		synctest.Sleep(150 * time.Second)

		jobs := f.view().Jobs
		require.Len(t, jobs, 1)
		assert.Equal(t, []time.Duration{2 * time.Minute, 3 * time.Minute}, []time.Duration{jobs[0].LastRun.Sub(start), jobs[0].Next.Sub(start)})
		jobs[0].LastRun, jobs[0].Next = time.Time{}, time.Time{}
		assert.Equal(t, jobView{Name: "purge", Schedule: "every 1m0s", Runs: 2, Failures: 2, LastError: "broken"}, jobs[0])

		require.NoError(t, job.Stop(t.Context()))
		assert.Empty(t, f.view().Jobs)
	})
}

func TestEndedJobsAreForgottenWithoutALook(t *testing.T) {
	inBubble(t, executor.Config{}, func(t *testing.T, f *fixture) {
		for range 100 {
			job, err := periodic.Start(f.ex, periodic.After(time.Second), taking(0, nil))
			require.NoError(t, err)
			require.NoError(t, f.monitor.WatchJob(job))
			<-job.Done()
		}
		assert.Len(t, f.monitor.recordOf("default").subject.Load().jobs.watched, 1)
	})
}
