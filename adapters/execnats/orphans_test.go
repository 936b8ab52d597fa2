package execnats_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/adapters/execnats"
	"github.com/heddle/heddle/executor"
)

// withOrphans runs the tasks that send stores, and then puts the stream's files
// back as they were before. So the server has the acks and the tasks too, as it
// does when it is killed between recording the one and removing the other.
// From 2.15.4 on it removes such tasks as it starts. To stand in for an older
// one, its consumers look elsewhere while it does.
func withOrphans(t *testing.T, send func(*rig)) *rig {
	t.Helper()
	t.Parallel()
	dir, saved := t.TempDir(), t.TempDir()
	files := filepath.Join(dir, "jetstream", server.DEFAULT_GLOBAL_ACCOUNT, "streams", "heddle_TASKS", "msgs")
	var s *server.Server
	start := func() *rig {
		s = startServer(t, &server.Options{JetStream: true, StoreDir: dir})
		return rigOn(t, execnats.Config{URL: s.ClientURL(), AckWait: time.Second})
	}
	stop := func(r *rig) {
		require.NoError(t, r.fleet.Close(r.ctx))
		r.js.Conn().Close()
		s.Shutdown()
		s.WaitForShutdown()
	}

	r := start()
	send(r)
	tasks := r.stored("TASKS")
	stop(r)
	require.NoError(t, os.CopyFS(saved, os.DirFS(files)))

	r = start()
	worker := must(r.fleet.Serve(r.ctx, r.executor(executor.Config{}), double.Handler(doubling)))
	r.drained()
	require.NoError(t, worker.Stop(r.ctx))
	refilter(r, "heddle.task.double.", "heddle.task.elsewhere.")
	stop(r)
	require.NoError(t, os.RemoveAll(files))
	require.NoError(t, os.CopyFS(files, os.DirFS(saved)))

	r = start()
	refilter(r, "heddle.task.elsewhere.", "heddle.task.double.")
	require.Equal(t, tasks, r.stored("TASKS"))
	return r
}

func refilter(r *rig, from, to string) {
	stream := must(r.js.Stream(r.ctx, "heddle_TASKS"))
	for consumer := range stream.ListConsumers(r.ctx).Info() {
		consumer.Config.FilterSubject = strings.Replace(consumer.Config.FilterSubject, from, to, 1)
		must(stream.UpdateConsumer(r.ctx, consumer.Config))
	}
}

func TestOrphansThatEndedAreRemoved(t *testing.T) {
	r := withOrphans(t, func(r *rig) {
		r.post(1)
		r.post(2, execnats.WithIdempotencyKey("k"))
		r.post(3, executor.WithPriority(executor.High))
	})
	r.post(4, execnats.WithDelay(time.Hour))
	g := openGate()
	r.serve(1, g.handler())
	r.until("only the delayed task is left", func() bool { return r.stored("TASKS") == 1 })
	assert.Contains(t, string(must(must(r.js.Stream(r.ctx, "heddle_TASKS")).GetMsg(r.ctx, 4)).Data), `"arg":4`)
	assert.Empty(t, g.started)
	assert.Empty(t, r.letters())
}

func TestOrphanWithoutAnOutcomeIsADeadLetter(t *testing.T) {
	key := execnats.WithIdempotencyKey("k")
	r := withOrphans(t, func(r *rig) { r.post(21, key) })
	require.NoError(t, must(r.js.Stream(r.ctx, "heddle_OUTCOMES")).Purge(r.ctx))
	joined := double.Submit(r.ctx, r.fleet, 21, key)
	g := openGate()
	r.serve(1, g.handler())

	const reason = "it has no outcome"
	_, err := joined.Get(r.ctx)
	require.ErrorContains(t, err, reason)
	r.drained()
	assert.Contains(t, r.reports(), reason)
	assert.Empty(t, g.started)
	letters := r.letters()
	require.Len(t, letters, 1)
	assert.Contains(t, letters[0].Reason, reason)

	require.NoError(t, r.fleet.Requeue(r.ctx, letters[0].Sequence))
	r.expect(42, double.Submit(r.ctx, r.fleet, 0, key))
}

// One worker took the task over and put it back, and then its first run succeeded.
func TestOrphanWithAHistoryAndAReceiptIsNoDeadLetter(t *testing.T) {
	r := withOrphans(t, func(r *rig) { r.publish("heddle.task.double.normal.-", `{"v":1,"id":"a.1","arg":1}`) })
	r.publish("heddle.attempt.a.1.1", `{"v":1,"failures":1,"delivery":2}`)
	r.serve(1, double.Handler(doubling))
	r.drained()
	assert.Empty(t, r.letters())
}

func TestRequeuedOrphanRunsThoughASlowWorkerIsStillClearingIt(t *testing.T) {
	r := withOrphans(t, func(r *rig) { r.post(21, execnats.WithIdempotencyKey("k")) })
	require.NoError(t, must(r.js.Stream(r.ctx, "heddle_OUTCOMES")).Purge(r.ctx))
	// The report comes between the letter and the outcome.
	buried, resume := make(chan struct{}), make(chan struct{})
	ex := must(executor.New(executor.Config{OnError: func(context.Context, error) { close(buried); <-resume }}))
	g := openGate()
	slow := r.serveOn(ex, g.handler())
	receive(r, buried)
	fast := r.serve(1, g.handler())
	r.drained()
	require.NoError(t, fast.Stop(r.ctx))
	require.NoError(t, ex.Shutdown(r.ctx)) // so that the slow one fetches no more

	require.NoError(t, r.fleet.Requeue(r.ctx, r.letters()[0].Sequence))
	close(resume)
	require.NoError(t, slow.Stop(r.ctx))
	r.serve(1, g.handler())
	r.drained()
	assert.Len(t, g.started, 1)
}
