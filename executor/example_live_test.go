package executor_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/waitstrategy"
)

// A task that is pinned to a removed worker moves to one that remains.
func ExampleExecutor_Resize() {
	ex, shutdown := newExecutor(executor.Config{Workers: 8})
	defer shutdown()
	ctx := context.Background()
	workerID := func(ctx context.Context) (int, error) {
		info, _ := executor.Current(ctx)
		return info.WorkerID, nil
	}

	ex.Pause()
	pinned := executor.Submit(ctx, ex, workerID, executor.WithAffinity(7))
	if err := ex.Resize(4); err != nil {
		fmt.Println(err)
	}
	ex.Resume()
	fmt.Println(pinned.Get(ctx)) // worker 3
	// Output: 3 <nil>
}

func ExampleExecutor_SetPolicy() {
	ex, shutdown := newExecutor(executor.Config{})
	defer shutdown()

	err := errors.Join(
		ex.SetPolicy(policy.RoundRobin()),
		ex.SetWaitStrategy(waitstrategy.Backoff()),
	)
	fmt.Println(ex.Config().Policy, ex.Config().Wait, err)
	// Output: round_robin backoff <nil>
}

func ExampleLocal() {
	ex, shutdown := newExecutor(executor.Config{})
	defer shutdown()
	ctx := context.Background()

	buffers, err := executor.NewLocal(ex, func(context.Context) (*bytes.Buffer, error) {
		return new(bytes.Buffer), nil
	}, nil)
	if err != nil {
		fmt.Println(err)
		return
	}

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
	// Output: hello <nil>
}
