package result_test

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

func ExampleFuture() {
	ctx := context.Background()
	ex, err := executor.New(executor.Config{})
	if err != nil {
		log.Fatal(err)
	}
	future := executor.Submit(ctx, ex, func(context.Context) (int, error) { return strconv.Atoi("42") })

	fmt.Println(future.Get(ctx))
	fmt.Println(future.Status(), future.Status().Outcome())
	fmt.Println(ex.Shutdown(ctx))
	// Output:
	// 42 <nil>
	// completed success
	// <nil>
}

// A promise turns a callback into a future.
func ExamplePromise() {
	reply := result.NewPromise[string]()
	time.AfterFunc(time.Millisecond, func() { reply.Resolve("pong") })

	fmt.Println(reply.Future().Get(context.Background()))
	fmt.Println(reply.Fail(errors.New("too late to matter")))
	// Output:
	// pong <nil>
	// false
}

func ExamplePanicError() {
	task, err := executor.NewTask(func(context.Context) error { panic("out of range") })
	if err != nil {
		log.Fatal(err)
	}

	err = task.Run(context.Background())
	if panicked, ok := errors.AsType[*result.PanicError](err); ok {
		fmt.Println(panicked.Value, len(panicked.Stack) > 0)
	}
	// Output: out of range true
}
