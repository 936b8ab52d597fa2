package snippets_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/waitstrategy"
)

func Example_pinnedTaskAfterAShrink() {
	ctx := context.Background()
	ex, err := executor.New(executor.Config{Workers: 8})
	check(err)
	workerID := func(ctx context.Context) (int, error) {
		info, _ := executor.Current(ctx)
		return info.WorkerID, nil
	}

	ex.Pause()
	pinned := executor.Submit(ctx, ex, workerID, executor.WithAffinity(7))
	err = ex.Resize(4)
	ex.Resume()
	fmt.Println(pinned.Get(ctx)) // worker 3

	check(errors.Join(err, ex.Shutdown(ctx)))
	// Output: 3 <nil>
}

func Example_swapPlugins() {
	ex, err := executor.New(executor.Config{})
	check(err)

	err = errors.Join(
		ex.SetPolicy(policy.RoundRobin()),
		ex.SetWaitStrategy(waitstrategy.Backoff()),
	)

	fmt.Println(ex.Config().Policy, ex.Config().Wait)
	check(errors.Join(err, ex.Shutdown(context.Background())))
	// Output: round_robin backoff
}

func Example_local() {
	ctx := context.Background()
	ex, err := executor.New(executor.Config{})
	check(err)

	buffers, err := executor.NewLocal(ex, func(context.Context) (*bytes.Buffer, error) {
		return new(bytes.Buffer), nil
	}, nil)

	check(err)

	render := func(ctx context.Context) (string, error) {
		buffer, err := buffers.Get(ctx)
		if err != nil {
			return "", err
		}
		buffer.Reset()
		buffer.WriteString("hello")
		return buffer.String(), nil
	}

	fmt.Println(executor.Submit(ctx, ex, render).Get(ctx))
	check(ex.Shutdown(ctx))
	// Output: hello <nil>
}
