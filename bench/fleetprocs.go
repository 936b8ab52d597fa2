package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"time"

	"github.com/heddle/heddle/adapters/execnats"
	"github.com/heddle/heddle/executor"
)

const (
	// workerVariable holds a server's URL, and makes this program its worker.
	workerVariable = "BENCH_FLEET_WORKER"
	processWorkers = 16
	processSleep   = 20 * time.Millisecond
)

// processRows holds each size of fleet against workers that never wait.
func processRows() []row {
	var rows []row
	for _, processes := range []int{1, 2, 4, 8} {
		ideal := func(outcome) (string, float64, bool) {
			return "sleep / workers", float64(processSleep) / float64(processes*processWorkers), true
		}
		rows = append(rows, row{
			fmt.Sprintf("fleet, 20 ms sleeps, processes: %d", processes), "task", 40 * processes * processWorkers,
			target{against: ideal, ratio: 0.8}, enter(endToEnd(false), entry[broker]{heddleName, "", ours, processBroker(processes)}),
		})
	}
	return rows
}

// processBroker has other processes run the tasks, and print each one's number.
func processBroker(processes int) broker {
	return func(t *trial, url string, body func(int)) func(int) {
		producer := openFleet(t, url)
		for range processes {
			cmd := exec.Command(must(os.Executable())) //nolint:gosec // It is this program.
			cmd.Env, cmd.Stderr = append(os.Environ(), workerVariable+"="+url), os.Stderr
			must(cmd.StdinPipe())
			lines := bufio.NewScanner(must(cmd.StdoutPipe()))
			t.check(cmd.Start())
			lines.Scan() // it is serving
			var reader sync.WaitGroup
			reader.Go(func() {
				for lines.Scan() {
					body(t.value(strconv.Atoi(lines.Text())))
				}
			})
			t.cleanup(func() {
				t.check(cmd.Process.Kill())
				reader.Wait()
				_ = cmd.Wait() // it says that the process was killed
			})
		}
		return func(i int) { t.check(echo.Post(t.ctx, producer, i)) }
	}
}

// In init, so that a test binary can be a worker too.
func init() {
	url := os.Getenv(workerVariable)
	if url == "" {
		return
	}
	ctx, ex := context.Background(), must(executor.New(executor.Config{Workers: processWorkers}))
	must(must(execnats.Open(ctx, execnats.Config{URL: url})).Serve(ctx, ex, echo.Handler(func(_ context.Context, i int) (int, error) {
		time.Sleep(processSleep)
		return fmt.Println(i)
	})))
	fmt.Println("serving")
	must(io.Copy(io.Discard, os.Stdin)) // which ends if the harness dies
	os.Exit(1)
}
