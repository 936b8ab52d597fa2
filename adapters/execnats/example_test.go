package execnats_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/heddle/heddle/adapters/execnats"
	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/periodic"
	"github.com/heddle/heddle/retry"
)

type Invoice struct{ Customer string }

// Declared once, in a package that producers and workers share.
var SendInvoice = execnats.NewKind[Invoice, string]("send-invoice")

func send(_ context.Context, invoice Invoice) (string, error) {
	if invoice.Customer == "" {
		return "", retry.Permanent(errors.New("no customer"))
	}
	return "sent to " + invoice.Customer, nil
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func Example() {
	ctx, dir := context.Background(), must(os.MkdirTemp("", "fleet"))
	defer func() { check(os.RemoveAll(dir)) }()
	ex := must(executor.New(executor.Config{Workers: 64}))
	defer func() { check(ex.Shutdown(ctx)) }()

	fleet, err := execnats.Open(ctx, execnats.Config{DataDir: dir}) // or URL: "nats://..."
	check(err)
	defer func() { check(fleet.Close(ctx)) }()

	// In a worker:
	_, err = fleet.Serve(ctx, ex, SendInvoice.Handler(send))
	check(err)

	// In any process:
	future := SendInvoice.Submit(ctx, fleet, Invoice{Customer: "acme"},
		execnats.WithIdempotencyKey("invoice-7"),
		executor.WithRetry(retry.Policy{Attempts: 5}))
	fmt.Println(future.Get(ctx))
	// Output: sent to acme <nil>
}

// withWorker calls example with a fleet that serves SendInvoice.
func withWorker(example func(context.Context, *executor.Executor, *execnats.Fleet)) {
	ctx, dir := context.Background(), must(os.MkdirTemp("", "fleet"))
	ex := must(executor.New(executor.Config{OnError: func(context.Context, error) {}}))
	fleet := must(execnats.Open(ctx, execnats.Config{DataDir: dir}))
	must(fleet.Serve(ctx, ex, SendInvoice.Handler(send)))
	example(ctx, ex, fleet)
	check(errors.Join(fleet.Close(ctx), ex.Shutdown(ctx), os.RemoveAll(dir)))
}

func ExampleFleet_DeadLetters() {
	withWorker(func(ctx context.Context, _ *executor.Executor, fleet *execnats.Fleet) {
		<-SendInvoice.Submit(ctx, fleet, Invoice{}).Done()

		for letter, err := range fleet.DeadLetters(ctx) {
			check(err)
			fmt.Println(letter.Kind, string(letter.Arg), letter.Reason)
			check(fleet.Requeue(ctx, letter.Sequence))
		}
	})
	// Output: send-invoice {"Customer":""} no customer
}

func ExampleKind_Schedule() {
	withWorker(func(ctx context.Context, ex *executor.Executor, fleet *execnats.Fleet) {
		job, err := SendInvoice.Schedule(ex, fleet, "hourly", periodic.Every(time.Hour), Invoice{Customer: "acme"})
		check(err)
		fmt.Println(job.Stop(ctx))
	})
	// Output: <nil>
}
