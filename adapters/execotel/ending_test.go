package execotel_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/codes"

	"github.com/heddle/heddle/executor"
)

var errBroken = errors.New("broken")

func fail(err error) func(context.Context) error { return func(context.Context) error { return err } }

func explode(context.Context) error { panic("boom") }

func exit(context.Context) error {
	runtime.Goexit()
	return nil
}

// stackError prints its stack for %+v, as the errors of pkg/errors do.
type stackError struct{ error }

func (e stackError) Format(f fmt.State, _ rune) {
	if _, _ = fmt.Fprint(f, e.error); f.Flag('+') {
		_, _ = fmt.Fprint(f, "\nstore.go:12")
	}
}

func TestEndingsOfTasksThatRun(t *testing.T) {
	for name, want := range map[string]struct {
		fn                    func(context.Context) error
		cancel                bool
		status, failed, stack string
	}{
		"success":          {fn: succeed, status: "completed"},
		"error":            {fn: fail(errBroken), status: "failed", failed: "broken"},
		"error with stack": {fn: fail(fmt.Errorf("saving: %w", stackError{errBroken})), status: "failed", failed: "saving: broken", stack: "store.go:12"},
		"invalid text":     {fn: fail(errors.New("a\xffb")), status: "failed", failed: "a\uFFFDb"},
		"panic":            {fn: explode, status: "failed", failed: "panic: boom", stack: "execotel_test.explode"},
		"goexit":           {fn: exit, status: "failed", failed: "Goexit", stack: "execotel_test.exit"},
		"timeout":          {fn: awaitEnd, status: "timed_out", failed: "deadline exceeded"},
		"late":             {fn: take(time.Hour), status: "timed_out"},
		"cancellation":     {fn: awaitEnd, cancel: true, status: "cancelled"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				x := newTraced(t, executor.Config{DefaultTimeout: time.Minute})
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				x.post("task", want.fn, executor.WithCancellation(ctx))
				if synctest.Wait(); want.cancel {
					cancel()
				}

				s := x.only("task")
				assert.Equal(t, want.status, values(s.Attributes())["heddle.status"])
				if want.failed == "" {
					assert.Equal(t, codes.Unset, s.Status().Code)
					assert.Empty(t, s.Events())
					return
				}
				assert.Equal(t, codes.Error, s.Status().Code)
				assert.Contains(t, s.Status().Description, want.failed)
				require.Len(t, s.Events(), 1)
				exception := values(s.Events()[0].Attributes)
				assert.Equal(t, s.Status().Description, exception["exception.message"])
				assert.Contains(t, exception["exception.stacktrace"], want.stack)
			})
		})
	}
}

func TestTasksThatNeverRunHaveSpans(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x := newTraced(t, executor.Config{Workers: 1, QueueCapacity: 1, WhenFull: executor.Reject})
		x.post("running", take(time.Minute))
		synctest.Wait()
		x.post("cleared", succeed)
		require.Error(t, x.Post(x.request, succeed, executor.WithName("refused")))
		time.Sleep(time.Second)
		x.Clear()
		x.post("expired", succeed, executor.WithDeadline(time.Now().Add(time.Second)))

		assert.ElementsMatch(t, []string{"request", "request/running", "request/cleared", "request/refused", "request/expired"}, x.paths())
		for name, status := range map[string]string{"cleared": "cancelled", "refused": "rejected", "expired": "timed_out"} {
			s := x.only(name)
			assert.Subset(t, values(s.Attributes()), map[string]string{"heddle.status": status, "heddle.worker.id": "0"})
			assert.Equal(t, name != "cleared", s.Status().Code == codes.Error, name)
		}
		cleared := x.only("cleared")
		assert.Equal(t, time.Second, cleared.EndTime().Sub(cleared.StartTime()))
		assert.Contains(t, values(cleared.Attributes())["heddle.cause"], "canceled")
	})
}

func TestInvalidNamesAndKeysAreMended(t *testing.T) {
	x := newTraced(t, executor.Config{Name: "e\xff"})
	x.post("n\xff", succeed, executor.WithKey("k\xff"))
	assert.Subset(t, values(x.only("n\uFFFD").Attributes()), map[string]string{"heddle.executor": "e\uFFFD", "heddle.task.key": "k\uFFFD"})
}

func TestSpanEndsWhenTheErrorIsANilPointer(t *testing.T) {
	x := newTraced(t, executor.Config{})
	x.post("task", fail((*fs.PathError)(nil)))
	assert.Equal(t, codes.Error, x.only("task").Status().Code)
}
