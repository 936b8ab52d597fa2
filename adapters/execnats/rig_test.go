package execnats_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/heddle/heddle/adapters/execnats"
	"github.com/heddle/heddle/executor"
)

func TestMain(m *testing.M) {
	// These tests mostly wait. A -parallel flag is parsed later, and wins.
	check(flag.Set("test.parallel", "4"))
	goleak.VerifyTestMain(m)
}

// hang is how long a test waits for something that must happen.
const hang = 5 * time.Minute

var double = execnats.NewKind[int, int]("double")

func doubling(_ context.Context, n int) (int, error) { return 2 * n, nil }

// rig is a server on loopback, a fleet on it, and a plain client that looks on.
type rig struct {
	*testing.T
	ctx    context.Context
	config execnats.Config
	fleet  *execnats.Fleet
	js     jetstream.JetStream

	mu       sync.Mutex
	reported []error
}

func startServer(t *testing.T, options *server.Options) *server.Server {
	t.Helper()
	options.Host, options.Port, options.StoreDir = "127.0.0.1", server.RANDOM_PORT, cmp.Or(options.StoreDir, t.TempDir())
	options.NoSigs, options.NoLog = true, true
	s, err := server.NewServer(options)
	require.NoError(t, err)
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	require.True(t, s.ReadyForConnections(hang))
	return s
}

func newRig(t *testing.T, config execnats.Config) *rig {
	t.Helper()
	t.Parallel()
	config.URL = startServer(t, &server.Options{JetStream: true}).ClientURL()
	return rigOn(t, config)
}

func rigOn(t *testing.T, config execnats.Config) *rig {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), hang)
	t.Cleanup(cancel)
	config.Options = append(config.Options, nats.Timeout(hang))
	r := &rig{T: t, ctx: ctx, config: config}
	r.fleet = r.open()
	conn, err := nats.Connect(config.URL, nats.Timeout(hang), nats.MaxReconnects(-1), nats.ReconnectWait(50*time.Millisecond))
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	r.js, err = jetstream.New(conn)
	require.NoError(t, err)
	return r
}

// open returns a further fleet, as another process would have.
func (r *rig) open() *execnats.Fleet {
	r.Helper()
	fleet, err := execnats.Open(r.ctx, r.config)
	require.NoError(r, err)
	r.Cleanup(func() { require.NoError(r, fleet.Close(r.ctx)) })
	return fleet
}

func (r *rig) executor(config executor.Config) *executor.Executor {
	r.Helper()
	config.OnError = func(_ context.Context, err error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.reported = append(r.reported, err)
	}
	ex, err := executor.New(config)
	require.NoError(r, err)
	r.Cleanup(func() { require.NoError(r, ex.Shutdown(r.ctx)) })
	return ex
}

func (r *rig) reports() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return fmt.Sprint(r.reported)
}

func (r *rig) serveOn(ex *executor.Executor, handlers ...execnats.Handler) *execnats.Worker {
	r.Helper()
	w, err := r.open().Serve(r.ctx, ex, handlers...)
	require.NoError(r, err)
	return w
}

func (r *rig) serve(workers int, handlers ...execnats.Handler) *execnats.Worker {
	r.Helper()
	return r.serveOn(r.executor(executor.Config{Workers: workers}), handlers...)
}

// until polls what only a server or another process can tell.
func (r *rig) until(what string, condition func() bool) {
	r.Helper()
	require.Eventually(r, condition, hang, 10*time.Millisecond, what)
}

// stored counts a stream's messages. It is -1 if the server does not answer.
func (r *rig) stored(stream string) int {
	ctx, cancel := context.WithTimeout(r.ctx, 5*time.Second)
	defer cancel()
	s, err := r.js.Stream(ctx, "heddle_"+stream)
	if err != nil {
		return -1
	}
	return int(s.CachedInfo().State.Msgs) //nolint:gosec // Tests store few.
}

func (r *rig) drained() {
	r.Helper()
	r.until("every task is acknowledged", func() bool { return r.stored("TASKS") == 0 })
}

func (r *rig) consumer(name string) jetstream.Consumer {
	r.Helper()
	consumer, err := r.js.Consumer(r.ctx, "heddle_TASKS", name)
	require.NoError(r, err)
	return consumer
}

func (r *rig) letters() (letters []execnats.DeadLetter) {
	r.Helper()
	for letter, err := range r.fleet.DeadLetters(r.ctx) {
		require.NoError(r, err)
		letters = append(letters, letter)
	}
	return letters
}

func (r *rig) post(n int, opts ...executor.Option) {
	r.Helper()
	require.NoError(r, double.Post(r.ctx, r.fleet, n, opts...))
}

func (r *rig) expect(want int, future interface {
	Get(context.Context) (int, error)
},
) {
	r.Helper()
	got, err := future.Get(r.ctx)
	require.NoError(r, err)
	require.Equal(r, want, got)
}

func receive[T any](r *rig, ch <-chan T) (value T) {
	r.Helper()
	select {
	case value = <-ch:
	case <-r.ctx.Done():
		require.FailNow(r, "nothing arrived")
	}
	return value
}

// gate is a handler that says when a task starts, and holds it until released.
type gate struct {
	started chan int
	release chan struct{}
	cut     chan error
}

func newGate() *gate {
	return &gate{started: make(chan int, 4096), release: make(chan struct{}), cut: make(chan error, 64)}
}

func openGate() *gate {
	g := newGate()
	close(g.release)
	return g
}

func (g *gate) handler() execnats.Handler {
	return double.Handler(func(ctx context.Context, n int) (int, error) {
		g.started <- n
		select {
		case <-g.release:
			return 2 * n, nil
		case <-ctx.Done():
			g.cut <- ctx.Err()
			return 0, ctx.Err()
		}
	})
}
