//go:build unix

package execnats_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/heddle/heddle/adapters/execnats"
	"github.com/heddle/heddle/executor"
)

// roleVariable makes the test binary a server, a worker or a producer.
const roleVariable = "EXECNATS_TEST_ROLE"

type role struct {
	Name string

	// For a server.
	Dir               string
	Port, ClusterPort int
	Routes            string

	// For a worker.
	URL, Ledger string
	AckWait     time.Duration
	Workers     int
	// HoldAfter makes it hold every task after that many, until SIGUSR1.
	HoldAfter int
}

func init() {
	text := os.Getenv(roleVariable)
	if text == "" {
		return
	}
	if err := playRole(text); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func playRole(text string) error {
	var r role
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		return err
	}
	// The test holds standard input open, so no process outlives it.
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(2)
	}()
	switch {
	case r.Port != 0:
		return r.serveNATS()
	case r.URL != "":
		return r.work()
	}
	return r.produce()
}

// produce posts to an embedded server, and prints each task that it accepts.
func (r role) produce() error {
	fleet, err := execnats.Open(context.Background(), execnats.Config{DataDir: r.Dir})
	for task := 0; err == nil && task < 1000; task++ {
		if err = double.Post(context.Background(), fleet, task); err == nil {
			fmt.Println(task)
		}
	}
	return err
}

func (r role) serveNATS() error {
	options := &server.Options{ServerName: r.Name, Host: "127.0.0.1", Port: r.Port, JetStream: true, StoreDir: r.Dir, NoLog: true, NoSigs: true}
	if r.Routes != "" {
		options.Cluster = server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: r.ClusterPort}
		options.Routes = server.RoutesFromStr(r.Routes)
	}
	s, err := server.NewServer(options)
	if err != nil {
		return err
	}
	s.Start()
	if !s.ReadyForConnections(hang) {
		return errors.New("the server did not start")
	}
	for tick := time.Tick(10 * time.Millisecond); r.Routes != "" && !s.JetStreamIsCurrent(); {
		<-tick
	}
	fmt.Println("ready")
	s.WaitForShutdown()
	return nil
}

// work writes a line to the ledger at the start and at the end of each task.
func (r role) work() error {
	ledger, err := os.OpenFile(r.Ledger, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	terminated, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	released, stop := signal.NotifyContext(context.Background(), syscall.SIGUSR1)
	defer stop()
	free := make(chan struct{}, r.HoldAfter)

	ctx := context.Background()
	ex, err := executor.New(executor.Config{Workers: r.Workers})
	if err != nil {
		return err
	}
	fleet, err := execnats.Open(ctx, execnats.Config{URL: r.URL, AckWait: r.AckWait})
	if err != nil {
		return err
	}
	_, err = fleet.Serve(ctx, ex, double.Handler(func(_ context.Context, n int) (int, error) {
		if _, err := fmt.Fprintln(ledger, "start", n, r.Name); err != nil {
			return 0, err
		}
		select {
		case free <- struct{}{}:
		default:
			<-released.Done()
		}
		_, err := fmt.Fprintln(ledger, "end", n, r.Name)
		return 2 * n, err
	}))
	if err != nil {
		return err
	}
	fmt.Println("ready")
	<-terminated.Done()
	fmt.Println("stopping")
	return errors.Join(fleet.Close(ctx), ex.Shutdown(ctx))
}
