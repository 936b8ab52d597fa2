package executor_test

import (
	"context"
	"fmt"

	"github.com/heddle/heddle/executor"
)

// printEndings is an observer that prints how each task ends.
type printEndings struct{}

func (printEndings) TaskStarted(ctx context.Context, _ executor.Info) context.Context { return ctx }

func (printEndings) TaskEnded(_ context.Context, info executor.Info) {
	fmt.Println(info.Label(), info.Status)
}

func ExampleObserver() {
	ex, shutdown := newExecutor(executor.Config{Observers: []executor.Observer{printEndings{}}})
	defer shutdown()

	if err := ex.Post(context.Background(), say("hello"), executor.WithName("greet")); err != nil {
		fmt.Println("not accepted:", err)
	}
	// Output:
	// hello
	// greet completed
}
