// Command fleet counts primes in worker processes. It kills the first one at
// work, and two more take over. The count is right all the same.
//
//	go run ./examples/fleet
//
// It runs a NATS server on 127.0.0.1 with a temporary directory, and starts
// copies of itself as the workers.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/heddle/heddle/adapters/execnats"
	"github.com/heddle/heddle/result"
)

type block struct{ From, To int }

type count struct{ Primes, PID int }

// countPrimes is all that the producer and the workers share.
var countPrimes = execnats.NewKind[block, count]("count-primes")

const blocks, blockSize = 60, 50_000

// fleetAt has a short AckWait, so that a dead worker's tasks move on soon.
func fleetAt(url string) execnats.Config {
	return execnats.Config{URL: url, AckWait: 2 * time.Second}
}

func main() {
	join := flag.String("join", "", "be a worker for the server at this `URL`, until standard input closes")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if *join != "" {
		err = work(ctx, *join)
	} else {
		err = produce(ctx, os.Stdout)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "fleet:", err)
		os.Exit(1)
	}
}

func produce(ctx context.Context, out io.Writer) (err error) {
	say := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format+"\n", args...) }
	stage, err := newStage()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stage.close()) }()
	fleet, err := execnats.Open(ctx, fleetAt(stage.url()))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, fleet.Close(ctx)) }()

	futures := make([]*result.Future[count], blocks)
	for i := range futures {
		futures[i] = countPrimes.Submit(ctx, fleet, block{i * blockSize, (i + 1) * blockSize})
	}
	say("stored %d tasks", blocks)

	victim, err := stage.startWorker()
	if err != nil {
		return err
	}
	if err := victim.killAtWork(); err != nil {
		return err
	}
	say("killed worker %d, which had started a task", victim.pid())
	for range 2 {
		if _, err := stage.startWorker(); err != nil {
			return err
		}
	}

	primes, tasks := 0, map[int]int{}
	for _, future := range futures {
		c, err := future.Get(ctx)
		if err != nil {
			return err
		}
		primes += c.Primes
		tasks[c.PID]++
	}
	for _, w := range stage.workers {
		say("worker %d finished %d tasks", w.pid(), tasks[w.pid()])
	}
	say("there are %d primes below %d", primes, blocks*blockSize)
	return nil
}
