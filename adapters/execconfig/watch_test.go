package execconfig_test

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/adapters/execconfig"
	"github.com/heddle/heddle/executor"
)

// Package execfx tests the ways of replacing a file, and bad files.
func TestWatchFollowsTheFileUntilItIsStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "app.yaml")
		save := func(text string) {
			require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
			<-time.After(2 * time.Second)
		}
		save("{executors: {io: {workers: 3}}}")
		source, err := execconfig.Load(path)
		require.NoError(t, err)
		ex, err := executor.New(executor.Config{Name: "io", Workers: 3})
		require.NoError(t, err)
		reports := make(chan execconfig.Reload, 10)
		stop, err := source.Watch(execconfig.Schema{}, []*executor.Executor{ex}, func(r execconfig.Reload) { reports <- r })
		require.NoError(t, err)
		defer stop()

		save("{executors: {io: {workers: 5, key_limit: {running: 2}}}}")
		assert.Equal(t, execconfig.Reload{File: path, Applied: []string{"executors.io.workers"}, NeedRestart: []string{"executors.io.key_limit"}}, <-reports)
		save("{executors: {io: {workers: 6}, new: {}}}")
		require.ErrorContains(t, (<-reports).Err, `unknown executor "new"`)
		assert.Equal(t, 5, ex.Workers())

		require.NoError(t, ex.Shutdown(t.Context()))
		save("{executors: {io: {workers: 7}}}")
		require.ErrorContains(t, (<-reports).Err, "executors.io.workers")
		stop()
		save("{")
		assert.Empty(t, reports)
	})
}

func TestWatchRefusesBadArguments(t *testing.T) {
	file, err := execconfig.Load("testdata/heddle.yaml")
	require.NoError(t, err)
	stranger, err := executor.NewInline(executor.Config{Name: "other"})
	require.NoError(t, err)
	watch := func(source *execconfig.Source, executors ...*executor.Executor) error {
		_, err := source.Watch(execconfig.Schema{}, executors, nil)
		return err
	}
	require.ErrorContains(t, watch(nil), "Source is nil")
	require.ErrorContains(t, watch(parse(t, "")), "no file to watch")
	require.ErrorContains(t, watch(file, nil), "executors[0] is nil")
	require.ErrorContains(t, watch(file, stranger), "the choices are default, io")
	require.ErrorContains(t, watch(file), "report is nil")
}
