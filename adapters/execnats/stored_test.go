package execnats_test

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/baggage"
	"go.opentelemetry.io/otel/trace"

	"github.com/heddle/heddle/adapters/execnats"
	"github.com/heddle/heddle/executor"
)

// The data and subjects in this file are in users' streams. Never change one to
// make a test pass: add samples of a new version beside them.

func (r *rig) publish(subject, data string) {
	r.Helper()
	_, err := r.js.Publish(r.ctx, subject, []byte(data))
	require.NoError(r, err)
}

func TestStoredEnvelopeOfVersion1StillRuns(t *testing.T) {
	r := newRig(t, execnats.Config{})
	r.publish("heddle.task.double.high.-", string(must(os.ReadFile("testdata/envelope-v1.json"))))
	r.serve(1, double.Handler(func(ctx context.Context, n int) (int, error) {
		info, _ := executor.Current(ctx)
		assert.Equal(t, []any{"double for acme", executor.High, uint32(5), time.Hour, 2200, true},
			[]any{info.Name, info.Priority, info.Flags, info.Timeout, info.Deadline.UTC().Year(), info.NewTrace})
		assert.Equal(t, "5b8efff798038103d269b633813fc60c", trace.SpanContextFromContext(ctx).TraceID().String())
		assert.Equal(t, "acme", baggage.FromContext(ctx).Member("tenant").Value())
		if d, _ := execnats.Current(ctx); d.Attempt == 1 {
			return 0, errors.New("not yet")
		}
		return 2 * n, nil
	}))
	r.drained()
	outcome, err := must(r.js.Stream(r.ctx, "heddle_OUTCOMES")).GetLastMsgForSubject(r.ctx, "heddle.out.ended.q7kd2mzx4bn5wr3e.1z")
	require.NoError(t, err)
	assert.JSONEq(t, `{"v":1,"status":"completed","value":42}`, string(outcome.Data))
}

func TestUnusedFieldsAreNotStored(t *testing.T) {
	r := newRig(t, execnats.Config{})
	h := double.Start(r.ctx, r.fleet, 21, executor.Detached())
	task := must(must(r.js.Stream(r.ctx, "heddle_TASKS")).GetMsg(r.ctx, 1))
	assert.JSONEq(t, `{"v":1,"id":"`+h.ID()+`","awaited":true,"arg":21}`, string(task.Data))
}

func TestStoredRecordsOfVersion1AreStillHonoured(t *testing.T) {
	r := newRig(t, execnats.Config{})
	require.NoError(t, r.serve(1, double.Handler(doubling)).Stop(r.ctx))
	// Tasks 1 to 4 were with a worker that died before it could answer.
	for _, id := range []string{"a.1", "a.2", "a.3"} {
		r.publish("heddle.task.double.normal.-", `{"v":1,"id":"`+id+`","arg":1}`)
	}
	r.publish("heddle.task.double.normal.-", `{"v":1,"id":"a.4","awaited":true,"arg":1}`)
	batch := must(r.consumer("double~normal").Fetch(4, jetstream.FetchContext(r.ctx))).Messages()
	for _, msg := range []jetstream.Msg{receive(r, batch), receive(r, batch), receive(r, batch), receive(r, batch)} {
		require.NoError(t, msg.Nak())
	}
	r.publish("heddle.out.done.0", `{"v":1,"completed":["a.1"]}`)
	r.publish("heddle.out.results.a.0", `{"v":1,"completed":["a.4"],"values":[2]}`)
	r.publish("heddle.out.ended.a.2", `{"v":1,"status":"failed","error":"broken"}`)
	r.publish("heddle.attempt.a.3.3", `{"v":1,"failures":4,"delivery":1,"not_before":"2026-01-01T00:00:00Z"}`)
	r.publish("heddle.out.ended.key.2acff52a036d5e3c55bb4f82b79cec4d", `{"v":1,"status":"completed","value":42}`)

	runs := make(chan execnats.Info, 4)
	r.serve(1, double.Handler(func(ctx context.Context, _ int) (int, error) {
		d, _ := execnats.Current(ctx)
		runs <- d
		return 0, nil
	}))
	r.expect(42, double.Submit(r.ctx, r.fleet, 0, execnats.WithIdempotencyKey("order-7")))
	r.drained()
	assert.Equal(t, execnats.Info{ID: "a.3", Attempt: 5}, receive(r, runs))
	assert.Empty(t, runs)
}
