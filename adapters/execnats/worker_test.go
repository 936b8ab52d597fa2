package execnats_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/adapters/execnats"
	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/periodic"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/retry"
)

var priorities = []executor.Priority{executor.Lowest, executor.Low, executor.Normal, executor.High, executor.Highest}

func TestUrgentTasksAreFetchedFirst(t *testing.T) {
	r := newRig(t, execnats.Config{})
	for n := range 10 {
		r.post(n%5, executor.WithPriority(priorities[n%5]))
	}
	g := openGate()
	r.serve(1, g.handler())
	for _, want := range []int{4, 4, 3, 3, 2, 2, 1, 1, 0, 0} {
		assert.Equal(t, want, receive(r, g.started))
	}
}

func TestKindsTakeTurnsAndUnknownOnesAreLeft(t *testing.T) {
	r := newRig(t, execnats.Config{})
	other, unknown := execnats.NewKind[int, int]("other"), execnats.NewKind[int, int]("unknown")
	left := unknown.Submit(r.ctx, r.fleet, 4)
	for range 3 {
		r.post(1)
	}
	for range 3 {
		require.NoError(t, other.Post(r.ctx, r.fleet, 2))
	}
	g := openGate()
	r.serve(1, g.handler(), other.Handler(func(_ context.Context, n int) (int, error) { g.started <- n; return 0, nil }))
	for _, want := range []int{1, 2, 1, 2, 1, 2} {
		assert.Equal(t, want, receive(r, g.started))
	}
	r.until("only the unknown kind is left", func() bool { return r.stored("TASKS") == 1 })
	assert.Empty(t, r.letters())
	r.serve(1, unknown.Handler(doubling))
	r.expect(8, left)
}

func TestWorkerFetchesOnlyWhatFits(t *testing.T) {
	r := newRig(t, execnats.Config{})
	g := newGate()
	ex := r.executor(executor.Config{Workers: 3})
	r.serveOn(ex, g.handler())
	for n := range 20 {
		r.post(n, executor.WithPriority(priorities[n%5]))
	}
	fetched := func(more int) (sum int) {
		for range more {
			receive(r, g.started)
		}
		for _, priority := range priorities {
			sum += r.consumer("double~" + priority.String()).CachedInfo().NumAckPending
		}
		return sum
	}
	assert.Equal(t, 3, fetched(3))
	require.NoError(t, ex.Resize(5))
	assert.Equal(t, 5, fetched(2))
	close(g.release)
	r.drained()
	assert.Len(t, g.started, 15)
}

func TestDelayedTasksWaitAndKeepNobodyOut(t *testing.T) {
	r := newRig(t, execnats.Config{})
	for range 1100 { // past the server's default MaxAckPending
		r.post(0, execnats.WithDelay(time.Hour))
	}
	g := openGate()
	r.serve(8, g.handler())
	start := time.Now()
	r.expect(2, double.Submit(r.ctx, r.fleet, 1, execnats.WithDelay(300*time.Millisecond)))
	assert.GreaterOrEqual(t, time.Since(start), 300*time.Millisecond)
	assert.Len(t, g.started, 1)
}

func TestRetriesEndInADeadLetterThatCanBeRequeued(t *testing.T) {
	t.Parallel()
	for name, key := range map[string]string{"plain": "", "keyed": "k"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, execnats.Config{})
			runs, mended := make(chan execnats.Info, 16), make(chan struct{})
			handler := double.Handler(func(ctx context.Context, n int) (int, error) {
				d, _ := execnats.Current(ctx)
				defer func() { runs <- d }()
				select {
				case <-mended:
					return 2 * n, nil
				default:
					return 0, errors.New("broken")
				}
			})
			r.serve(1, handler)
			r.serve(1, handler)

			start := time.Now()
			h := double.Start(r.ctx, r.fleet, 21, execnats.WithIdempotencyKey(key), execnats.WithDelay(50*time.Millisecond),
				executor.WithRetry(retry.Policy{Attempts: 3, InitialDelay: 50 * time.Millisecond, Jitter: retry.NoJitter}))
			_, err := h.Get(r.ctx)
			require.EqualError(t, err, "broken")
			assert.GreaterOrEqual(t, time.Since(start), 200*time.Millisecond)
			for attempt := 1; attempt <= 3; attempt++ {
				assert.Equal(t, execnats.Info{ID: h.ID(), Attempt: attempt}, receive(r, runs))
			}
			letters := r.letters()
			require.Len(t, letters, 1)
			letter := letters[0]
			assert.Equal(t, []any{"double", h.ID(), "21", 3, "broken"}, []any{letter.Kind, letter.ID, string(letter.Arg), letter.Attempts, letter.Reason})

			close(mended)
			require.NoError(t, r.fleet.Requeue(r.ctx, letter.Sequence))
			assert.Equal(t, execnats.Info{ID: h.ID(), Attempt: 1}, receive(r, runs))
			r.drained()
			assert.Empty(t, r.letters())
			assert.Zero(t, r.stored("ATTEMPTS"))
			require.ErrorIs(t, r.fleet.Requeue(r.ctx, letter.Sequence), execnats.ErrNoLetter)
			r.expect(42, double.Submit(r.ctx, r.fleet, 21, execnats.WithIdempotencyKey(key)))
		})
	}
}

func TestUndecodableTasksBecomeDeadLetters(t *testing.T) {
	r := newRig(t, execnats.Config{})
	g := openGate()
	r.serve(1, g.handler())
	raw := []string{"", "not json", `{"v":2,"id":"a.b","arg":1}`, `{"v":1,"id":"a.>","arg":1}`, string(make([]byte, 1<<20))}
	for _, data := range raw {
		_, err := r.js.Publish(r.ctx, "heddle.task.double.normal.-", []byte(data))
		require.NoError(t, err)
	}
	mistyped := execnats.NewKind[string, int]("double")
	_, err := mistyped.Submit(r.ctx, r.fleet, "seven", executor.WithRetry(retry.Policy{Attempts: retry.Forever})).Get(r.ctx)
	require.ErrorContains(t, err, "argument cannot be decoded")
	r.drained()

	var envelopes []string
	for _, letter := range r.letters() {
		envelopes = append(envelopes, string(letter.Envelope))
		require.NoError(t, r.fleet.Discard(r.ctx, letter.Sequence))
	}
	assert.Len(t, envelopes, len(raw)+1)
	assert.Subset(t, envelopes, raw)
	assert.Empty(t, r.letters())
	assert.Empty(t, g.started)
	assert.Contains(t, r.reports(), "its version is 2")
}

// take fetches a task as a worker would, and hands it back with no word.
func (r *rig) take() {
	r.Helper()
	msg, err := r.consumer("double~normal").Next(jetstream.FetchContext(r.ctx))
	require.NoError(r, err)
	require.NoError(r, msg.Nak())
}

func TestTaskThatKeepsKillingItsWorkerBecomesADeadLetter(t *testing.T) {
	r := newRig(t, execnats.Config{})
	g := openGate()
	require.NoError(t, r.serve(1, g.handler()).Stop(r.ctx))
	future := double.Submit(r.ctx, r.fleet, 1)
	for range 10 {
		r.take()
	}
	r.serve(1, g.handler())
	_, err := future.Get(r.ctx)
	require.ErrorContains(t, err, "lost with its worker 10 times")
	assert.Len(t, r.letters(), 1)
	assert.Empty(t, g.started)
}

func TestNothingIsAcknowledgedBeforeItsOutcomeIsStored(t *testing.T) {
	r := newRig(t, execnats.Config{})
	g := openGate()
	r.serve(2, g.handler())
	outcomes, err := r.js.Stream(r.ctx, "heddle_OUTCOMES")
	require.NoError(t, err)
	limit := func(bytes int32) {
		config := outcomes.CachedInfo().Config
		config.MaxMsgSize = bytes
		_, err := r.js.UpdateStream(r.ctx, config)
		require.NoError(t, err)
	}

	limit(1)
	r.post(1)
	future := double.Submit(r.ctx, r.fleet, 2)
	r.until("both outcomes are refused", func() bool { r.mu.Lock(); defer r.mu.Unlock(); return len(r.reported) >= 2 })
	assert.Contains(t, r.reports(), "cannot be settled yet")
	assert.Equal(t, 2, r.stored("TASKS"))

	limit(-1)
	r.expect(4, future)
	r.drained()
	assert.Len(t, g.started, 2)
}

func TestHandlersMayWaitForTheirOwnSubmissions(t *testing.T) {
	r := newRig(t, execnats.Config{})
	r.serve(1, double.Handler(func(ctx context.Context, depth int) (int, error) {
		if depth == 0 {
			return 0, nil
		}
		below, err := double.Submit(ctx, r.fleet, depth-1).Get(ctx)
		return below + 1, err
	}))
	r.expect(20, double.Submit(r.ctx, r.fleet, 20))
}

func TestTasksThatAStopCutsOffRunElsewhere(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(context.Context, *execnats.Worker, *executor.Executor) error{
		"worker":   func(ctx context.Context, w *execnats.Worker, _ *executor.Executor) error { return w.Stop(ctx) },
		"executor": func(ctx context.Context, _ *execnats.Worker, ex *executor.Executor) error { return ex.Shutdown(ctx) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, execnats.Config{})
			g, ex := newGate(), r.executor(executor.Config{Workers: 1})
			w := r.serveOn(ex, g.handler())
			future := double.Submit(r.ctx, r.fleet, 1)
			receive(r, g.started)

			ended, cancel := context.WithCancel(r.ctx)
			cancel()
			require.ErrorIs(t, stop(ended, w, ex), context.Canceled)
			r.serve(1, double.Handler(func(ctx context.Context, _ int) (int, error) {
				d, _ := execnats.Current(ctx)
				return d.Attempt, nil
			}))
			r.expect(1, future)
			assert.Empty(t, r.letters())
		})
	}
}

func TestDeletedConsumerIsMadeAgain(t *testing.T) {
	r := newRig(t, execnats.Config{AckWait: time.Second})
	r.serve(1, double.Handler(doubling))
	require.NoError(t, r.js.DeleteConsumer(r.ctx, "heddle_TASKS", "double~normal"))
	r.expect(2, double.Submit(r.ctx, r.fleet, 1))
}

func TestBadHandlersAreRefused(t *testing.T) {
	r := newRig(t, execnats.Config{})
	ex, good := r.executor(executor.Config{}), double.Handler(doubling)
	for text, handlers := range map[string][]execnats.Handler{
		"no handlers":  nil,
		"is zero":      {{}},
		"is nil":       {double.Handler(nil)},
		"two handlers": {good, good},
		"name":         {execnats.NewKind[int, int]("").Handler(doubling)},
	} {
		_, err := r.fleet.Serve(r.ctx, ex, handlers...)
		require.ErrorContains(t, err, text)
	}
	_, err := r.fleet.Serve(r.ctx, nil, good)
	require.ErrorContains(t, err, "executor is nil")
	require.NoError(t, ex.Shutdown(r.ctx))
	_, err = r.fleet.Serve(r.ctx, ex, good)
	require.ErrorIs(t, err, result.ErrShutdown)
}

func TestScheduleEnqueuesEachTickOnce(t *testing.T) {
	r := newRig(t, execnats.Config{})
	const period = 50 * time.Millisecond
	start := time.Now()
	var jobs []*periodic.Job
	for range 3 {
		job, err := double.Schedule(r.executor(executor.Config{}), r.open(), "report", periodic.Every(period), 1)
		require.NoError(t, err)
		jobs = append(jobs, job)
	}
	g := openGate()
	r.serve(1, g.handler())
	// Once more posts were made than ticks have passed, some were duplicates.
	ticks := func() uint64 { return uint64(time.Since(start)/period) + 1 } //nolint:gosec // Time runs forward.
	r.until("the jobs have overlapped", func() bool {
		return jobs[0].Stats().Runs+jobs[1].Stats().Runs+jobs[2].Stats().Runs > ticks()+10
	})
	for _, job := range jobs {
		require.NoError(t, job.Stop(r.ctx))
	}
	passed := ticks()
	r.drained()
	assert.LessOrEqual(t, uint64(len(g.started)), passed)
	assert.GreaterOrEqual(t, uint64(len(g.started)), jobs[0].Stats().Runs)

	_, err := double.Schedule(r.executor(executor.Config{}), r.fleet, "drifts", periodic.FixedDelay(period), 1)
	require.Error(t, err)
}

// Each delayed nak puts the server's timer off, so naks without a pause would
// keep every task waiting.
func TestDelayedTasksComeDueWhileMoreArrive(t *testing.T) {
	r := newRig(t, execnats.Config{})
	g := openGate()
	r.serve(8, g.handler())
	tick := time.Tick(time.Millisecond)
	for range 5 {
		r.post(1, execnats.WithDelay(100*time.Millisecond))
		for sent := 0; len(g.started) == 0; sent++ {
			require.Less(t, sent, 1000, "the task has not come due")
			r.post(0, execnats.WithDelay(time.Hour))
			<-tick
		}
		assert.Equal(t, 1, <-g.started)
	}
}

func TestCurrentStaysTheSameAfterTheAttempt(t *testing.T) {
	r := newRig(t, execnats.Config{})
	contexts := make(chan context.Context, 2)
	r.serve(1, double.Handler(func(ctx context.Context, _ int) (int, error) {
		contexts <- ctx
		return 0, errors.New("broken")
	}))
	r.post(1, executor.WithRetry(retry.Policy{Attempts: 2, InitialDelay: time.Millisecond}))
	first := receive(r, contexts)
	receive(r, contexts)
	d, _ := execnats.Current(first)
	assert.Equal(t, 1, d.Attempt)
}

func TestRequeuedTaskRunsThoughAStaleRunFailsAfterwards(t *testing.T) {
	r := newRig(t, execnats.Config{})
	failing := r.serve(1, double.Handler(func(context.Context, int) (int, error) { return 0, errors.New("broken") }))
	r.post(21, execnats.WithIdempotencyKey("k"))
	r.drained()
	require.NoError(t, failing.Stop(r.ctx))
	failure := must(must(r.js.Stream(r.ctx, "heddle_OUTCOMES")).GetLastMsgForSubject(r.ctx, "heddle.out.ended.>"))

	require.NoError(t, r.fleet.Requeue(r.ctx, r.letters()[0].Sequence))
	r.publish(failure.Subject, string(failure.Data)) // as a second run of the old task would
	r.serve(1, double.Handler(doubling))
	r.drained()
	r.expect(42, double.Submit(r.ctx, r.fleet, 21, execnats.WithIdempotencyKey("k")))
}

// expiredLetter is a dead letter whose time in field is past.
func (r *rig) expiredLetter(field string) uint64 {
	r.publish("heddle.dead.double.normal.-", `{"v":1,"id":"a.1","awaited":true,"`+field+`":"2020-01-01T00:00:00Z","arg":21}`)
	return r.letters()[0].Sequence
}

func TestRequeuedTaskOutlivesItsSubmittersDeadline(t *testing.T) {
	r := newRig(t, execnats.Config{})
	double.Submit(r.ctx, r.fleet, 1)
	stored := must(must(r.js.Stream(r.ctx, "heddle_TASKS")).GetMsg(r.ctx, 1))
	assert.Contains(t, string(stored.Data), `"caller_deadline"`)
	assert.NotContains(t, string(stored.Data), `"deadline"`)

	require.NoError(t, r.fleet.Requeue(r.ctx, r.expiredLetter("caller_deadline")))
	g := openGate()
	r.serve(1, g.handler())
	r.drained()
	assert.Len(t, g.started, 2)
}

func TestRequeueKeepsALetterThatIsPastItsOwnDeadline(t *testing.T) {
	r := newRig(t, execnats.Config{})
	err := r.fleet.Requeue(r.ctx, r.expiredLetter("deadline"))
	require.ErrorIs(t, err, result.ErrRejected)
	require.ErrorContains(t, err, "its deadline passed at 2020-01-01")
	assert.Len(t, r.letters(), 1)
	assert.Zero(t, r.stored("TASKS"))
}

func TestLetterThatAFullStreamRefusedCanBeRequeuedLater(t *testing.T) {
	r := newRig(t, execnats.Config{MaxTasks: 1})
	w := r.serve(1, double.Handler(func(context.Context, int) (int, error) { return 0, errors.New("broken") }))
	r.post(1)
	r.drained()
	require.NoError(t, w.Stop(r.ctx))
	r.post(2)
	sequence := r.letters()[0].Sequence
	require.ErrorIs(t, r.fleet.Requeue(r.ctx, sequence), result.ErrQueueFull)

	g := openGate()
	r.serve(1, g.handler())
	r.drained()
	require.NoError(t, r.fleet.Requeue(r.ctx, sequence))
	r.drained()
	assert.Len(t, g.started, 2)
}
