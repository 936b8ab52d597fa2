package execnats

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
)

func TestEmbeddedServerSyncsAndDoesNotListen(t *testing.T) {
	t.Parallel()
	f, err := Open(t.Context(), Config{DataDir: t.TempDir(), OnError: func(_ context.Context, err error) { t.Error(err) }})
	require.NoError(t, err)
	s := f.embedded.server
	assert.True(t, s.JetStreamConfig().SyncAlways)
	assert.Nil(t, s.Addr())
	assert.Nil(t, s.MonitorAddr())
	assert.Nil(t, s.ClusterAddr())
	require.NoError(t, f.Close(t.Context()))
}

func TestEmbeddedServerSaysWhyItCannotStart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "jetstream"), nil, 0o600))
	reported := make(chan error, 16)
	_, err := Open(t.Context(), Config{DataDir: dir, OnError: func(_ context.Context, err error) { reported <- err }})
	require.ErrorContains(t, err, "did not start")
	require.NotEmpty(t, reported)
	assert.ErrorContains(t, <-reported, "not a directory")
}

func TestOldServersAreRefused(t *testing.T) {
	for version, old := range map[string]bool{"1.4.1": true, "2.9.25": true, "2.11.9": true, "2.12.0-RC.1": false, "3.0.0": false} {
		assert.Equal(t, old, checkServer(version) != nil, version)
	}
}

// A task that stayed would run again if the next start came after ResultTTL.
func TestCloseLeavesNoFinishedTaskInTheEmbeddedServer(t *testing.T) {
	t.Parallel()
	const tasks = 200
	ctx, config, kind := t.Context(), Config{DataDir: t.TempDir()}, NewKind[int, int]("k")
	f, err := Open(ctx, config)
	require.NoError(t, err)
	var unfinished sync.WaitGroup
	for n := range tasks {
		unfinished.Add(1)
		require.NoError(t, kind.Post(ctx, f, n))
	}
	ex, err := executor.New(executor.Config{Workers: 64})
	require.NoError(t, err)
	_, err = f.Serve(ctx, ex, kind.Handler(func(context.Context, int) (int, error) { unfinished.Done(); return 0, nil }))
	require.NoError(t, err)
	unfinished.Wait()
	require.NoError(t, errors.Join(f.Close(ctx), ex.Shutdown(ctx)))

	f, err = Open(ctx, config)
	require.NoError(t, err)
	assert.Zero(t, f.tasks.CachedInfo().State.Msgs)
	require.NoError(t, f.Close(ctx))
}
