package executor_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strconv"
	"time"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

func Example() {
	ctx := context.Background()
	ex, err := executor.New(executor.Config{Name: "mail", Workers: 8})
	if err != nil {
		log.Fatal(err)
	}

	size := executor.Submit(ctx, ex, func(context.Context) (int, error) { return len("hello"), nil })
	fmt.Println(size.Get(ctx))

	if err := ex.Shutdown(ctx); err != nil {
		log.Fatal(err)
	}
	// Output: 5 <nil>
}

// newExecutor returns an executor, and a function that shuts it down.
func newExecutor(c executor.Config) (ex *executor.Executor, shutdown func()) {
	ex, err := executor.New(c)
	if err != nil {
		log.Fatal(err)
	}
	return ex, func() {
		if err := ex.Shutdown(context.Background()); err != nil {
			log.Fatal(err)
		}
	}
}

// Nobody waits for a posted task, so its failure goes to OnError.
func ExampleExecutor_Post() {
	ex, shutdown := newExecutor(executor.Config{OnError: func(_ context.Context, err error) { fmt.Println(err) }})
	defer shutdown()

	send := func(context.Context) error { return errors.New("mailbox is full") }
	if err := ex.Post(context.Background(), send, executor.WithName("send")); err != nil {
		fmt.Println("not accepted:", err)
	}
	// Output: heddle: executor default: task "send" failed: mailbox is full
}

func ExampleExecutor_PostAll() {
	ex, shutdown := newExecutor(executor.Config{Workers: 1, QueueCapacity: 2, WhenFull: executor.Reject})
	defer shutdown()
	ex.Pause()

	send := func(context.Context) error { return nil }
	accepted, err := ex.PostAll(context.Background(), []func(context.Context) error{send, send, send})
	fmt.Println(accepted, errors.Is(err, result.ErrQueueFull))
	// Output: 2 true
}

// A task that passes its context on may wait for others, even on one worker.
func ExampleSubmit() {
	ex, shutdown := newExecutor(executor.Config{Workers: 1})
	defer shutdown()

	var factorial func(ctx context.Context, n int) (int, error)
	factorial = func(ctx context.Context, n int) (int, error) {
		if n == 0 {
			return 1, nil
		}
		rest, err := executor.Submit(ctx, ex, func(ctx context.Context) (int, error) {
			return factorial(ctx, n-1)
		}).Get(ctx)
		return n * rest, err
	}
	fmt.Println(factorial(context.Background(), 10))
	// Output: 3628800 <nil>
}

func ExampleStart() {
	ex, shutdown := newExecutor(executor.Config{})
	defer shutdown()
	ctx := context.Background()

	search := executor.Start(ctx, ex, func(ctx context.Context) (string, error) {
		<-ctx.Done()
		return "", ctx.Err()
	})
	search.Cancel()
	_, err := search.Get(ctx)
	fmt.Println(search.Status(), errors.Is(err, context.Canceled))
	// Output: cancelled true
}

func ExampleExecutor_Stats() {
	ex, shutdown := newExecutor(executor.Config{})
	defer shutdown()
	ctx := context.Background()

	for _, text := range []string{"1", "2", "three"} {
		executor.Submit(ctx, ex, func(context.Context) (int, error) { return strconv.Atoi(text) })
	}
	if err := ex.WaitIdle(ctx); err != nil {
		fmt.Println(err)
	}
	stats := ex.Stats()
	fmt.Println(stats.Submitted, stats.Completed, stats.Failed)
	// Output: 3 2 1
}

// Past its context, Shutdown cancels what is left and says what that was.
func ExampleExecutor_Shutdown() {
	ex, shutdown := newExecutor(executor.Config{Name: "mail", Workers: 1})
	defer shutdown()
	started, stuck := make(chan struct{}), make(chan struct{})
	defer close(stuck)
	executor.Submit(context.Background(), ex, func(context.Context) (int, error) {
		close(started)
		<-stuck
		return 0, nil
	}, executor.WithName("send"))
	<-started

	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Millisecond)
	defer cancel()
	fmt.Println(ex.Shutdown(ctx))
	// Output: heddle: executor mail: shutdown cancelled 0 queued tasks and left 1 running ("send"): context deadline exceeded
}

func ExampleShutdownAll() {
	cpu, _ := newExecutor(executor.Config{Name: "cpu"})
	disk, _ := newExecutor(executor.Config{Name: "disk", Workers: 32})
	ctx := context.Background()

	err := cpu.Post(ctx, func(ctx context.Context) error {
		<-disk.Context().Done() // disk has begun to shut down, and still takes this
		return disk.Post(ctx, say("saved"))
	})
	fmt.Println(errors.Join(err, executor.ShutdownAll(ctx, disk, cpu)))
	// Output:
	// saved
	// <nil>
}

func ExampleNewInline() {
	ex, err := executor.NewInline(executor.Config{})
	if err != nil {
		log.Fatal(err)
	}
	err = ex.Post(context.Background(), say("first the task"))
	fmt.Println("then Post returns", err)
	// Output:
	// first the task
	// then Post returns <nil>
}

func ExampleNewTask() {
	task, err := executor.NewTask(say("working"), executor.WithTimeout(time.Minute))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(task.Status())
	err = task.Run(context.Background())
	fmt.Println(task.Status(), err)
	// Output:
	// created
	// working
	// completed <nil>
}
