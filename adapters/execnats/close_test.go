package execnats_test

import (
	"context"
	"sync"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/adapters/execnats"
	"github.com/heddle/heddle/executor"
)

func TestSecondCloseCutsTheFirstShort(t *testing.T) {
	r := newRig(t, execnats.Config{})
	g, fleet := newGate(), r.open()
	ex := r.executor(executor.Config{})
	must(fleet.Serve(r.ctx, ex, g.handler()))
	r.post(1)
	receive(r, g.started)

	patient := make(chan error, 1)
	go func() { patient <- fleet.Close(r.ctx) }()
	idle := execnats.NewKind[int, int]("idle").Handler(doubling)
	r.until("the first Close has begun", func() bool {
		_, err := fleet.Serve(r.ctx, ex, idle)
		return err != nil
	})
	ended, cancel := context.WithCancel(r.ctx)
	cancel()
	require.ErrorIs(t, fleet.Close(ended), context.Canceled)
	require.NoError(t, receive(r, patient))
	assert.Equal(t, 1, r.stored("TASKS"))
}

func TestCloseEndsEverySubmissionThatRacesWithIt(t *testing.T) {
	r := newRig(t, execnats.Config{})
	for range 10 {
		fleet, begun := r.open(), make(chan struct{}, 8)
		var producers sync.WaitGroup
		for range cap(begun) {
			producers.Go(func() {
				begun <- struct{}{}
				future := double.Submit(r.ctx, fleet, 1)
				_, err := future.Get(r.ctx)
				assert.ErrorIs(t, err, execnats.ErrClosed)
			})
		}
		receive(r, begun)
		require.NoError(t, fleet.Close(r.ctx))
		producers.Wait()
	}
}

func TestFuturesEndWhenTheConnectionGivesUp(t *testing.T) {
	t.Parallel()
	s := startServer(t, &server.Options{JetStream: true})
	r := rigOn(t, execnats.Config{URL: s.ClientURL(), Options: []nats.Option{nats.NoReconnect()}, OnError: func(context.Context, error) {}})
	future := double.Submit(r.ctx, r.fleet, 1)
	s.Shutdown()
	_, err := future.Get(r.ctx)
	require.ErrorIs(t, err, nats.ErrConnectionClosed)
}
