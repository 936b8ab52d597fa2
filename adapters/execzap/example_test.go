package execzap_test

import (
	"context"
	"errors"
	"log"

	"go.uber.org/zap"

	"github.com/heddle/heddle/adapters/execzap"
	"github.com/heddle/heddle/executor"
)

func Example() {
	logger := zap.NewExample()

	ex, err := executor.New(executor.Config{
		Workers:   1,
		Observers: []executor.Observer{execzap.Observer(logger)},
		OnError:   execzap.OnError(logger),
	})
	if err != nil {
		log.Fatal(err)
	}
	execzap.Started(logger, ex)

	ctx := context.Background()
	save := func(context.Context) error { return errors.New("disk is full") }
	if err := errors.Join(ex.Post(ctx, save, executor.WithName("save")), ex.Shutdown(ctx)); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {"level":"info","msg":"executor started","executor":"default","workers":1,"queue_capacity":1024,"when_full":"block"}
	// {"level":"error","msg":"task failed","executor":"default","task":"save","task_id":2,"worker":1,"status":"failed","error":"heddle: executor default: task \"save\" failed: disk is full"}
}
