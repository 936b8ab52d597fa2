package main

import (
	"context"
	"os"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/heddle/heddle/adapters/execnats"
	"github.com/heddle/heddle/executor"
)

const (
	bareName = "bare JetStream"
	// fleetProducers is how many goroutines send, each one task at a time.
	fleetProducers = 64
	fleetWorkers   = 128
)

var echo = execnats.NewKind[int, int]("echo")

func fleetRows() []row {
	const synced, unsynced = true, false
	var rows []row
	add := func(name string, ops int, ratio float64, sync, results bool, workers int) {
		rows = append(rows, row{name, "task", ops, target{against: theContender(bareName), ratio: ratio}, enter(endToEnd(sync),
			entry[broker]{heddleName, "", ours, heddleBroker(workers, results)},
			entry[broker]{bareName, "", part, bareBroker(results)},
		)})
	}
	add("fleet Post, synced writes", 2000, 0.8, synced, false, fleetWorkers)
	add("fleet Post, unsynced writes", 20_000, 0.8, unsynced, false, fleetWorkers)
	add("fleet Submit and Get, synced writes", 1000, 0.8, synced, true, fleetWorkers)
	add("fleet Submit and Get, unsynced writes", 10_000, 0.8, unsynced, true, fleetWorkers)
	add("fleet Post, synced writes, 2 workers", 2000, 0, synced, false, 2)
	add("fleet Post, unsynced writes, 2 workers", 5000, 0, unsynced, false, 2)
	return append(rows, processRows()...)
}

// A broker connects a producer and a worker to the server at url. The worker
// calls body. send returns when the task is stored, or when its result is back.
type broker func(t *trial, url string, body func(int)) (send func(int))

// endToEnd times tasks from the first send until the last is acknowledged.
func endToEnd(sync bool) func(*trial, broker) {
	return func(t *trial, open broker) {
		tasks, s := newTally(t, t.ops), startNATS(t, sync)
		send := open(t, s.ClientURL(), tasks.mark)
		t.time(func() {
			split(t.ops, fleetProducers, func(lo, hi int) { postRange(send, lo, hi) })
			tasks.wait(t)
			awaitAcks(t, s)
		})
	}
}

// startNATS runs a server on loopback. With sync it treats each write as the
// embedded server does, and without as a server does by default.
func startNATS(t *trial, sync bool) *server.Server {
	dir := must(os.MkdirTemp("", "heddle-bench"))
	s := must(server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, NoLog: true, NoSigs: true,
		JetStream: true, StoreDir: dir, SyncAlways: sync,
	}))
	s.Start()
	t.cleanup(func() {
		s.Shutdown()
		s.WaitForShutdown()
		t.check(os.RemoveAll(dir))
	})
	if !s.ReadyForConnections(t.patience) {
		panic("the NATS server did not start")
	}
	return s
}

// awaitAcks returns when the server's work queue is empty.
func awaitAcks(t *trial, s *server.Server) {
	left := -1
	for start := time.Now(); left != 0 && time.Since(start) < t.patience; time.Sleep(time.Millisecond) {
		for _, stream := range must(s.Jsz(&server.JSzOptions{Accounts: true, Streams: true, Config: true})).AccountDetails[0].Streams {
			if stream.Config.Retention == server.WorkQueuePolicy {
				left = int(stream.State.Msgs) //nolint:gosec // A trial stores few.
			}
		}
	}
	t.expect("the number of unacknowledged tasks", left, 0)
}

func openFleet(t *trial, url string) *execnats.Fleet {
	fleet := must(execnats.Open(t.ctx, execnats.Config{URL: url}))
	t.cleanup(func() { t.check(fleet.Close(t.ctx)) })
	return fleet
}

func heddleBroker(workers int, results bool) broker {
	return func(t *trial, url string, body func(int)) func(int) {
		ex := newExecutor(t, workers, executor.Config{})
		must(openFleet(t, url).Serve(t.ctx, ex, echo.Handler(func(_ context.Context, i int) (int, error) {
			body(i)
			return i, nil
		})))
		producer := openFleet(t, url)
		if results {
			return func(i int) { t.expect("a result", t.value(echo.Submit(t.ctx, producer, i).Get(t.ctx)), i) }
		}
		return func(i int) { t.check(echo.Post(t.ctx, producer, i)) }
	}
}
