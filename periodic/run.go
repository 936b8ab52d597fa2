package periodic

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

// run is the task for one tick.
type run struct {
	job    *Job
	tick   time.Time
	limit  context.Context
	cancel context.CancelCauseFunc
	phase  phase // under Job.mu
}

type phase uint8

const (
	queued phase = iota
	running
	resting // between attempts
	gone    // ended, or given up by Stop
)

type runKey struct{}

// Tick returns the time for which the run that ctx belongs to was scheduled,
// without jitter, and however late it started. For [Immediate] and [Job.RunNow]
// that is the time of the call. It reports false outside a run.
func Tick(ctx context.Context) (time.Time, bool) {
	if r := runOf(ctx); r != nil {
		return r.tick, true
	}
	return time.Time{}, false
}

func runOf(ctx context.Context) *run {
	if ctx == nil {
		return nil
	}
	r, _ := ctx.Value(runKey{}).(*run)
	return r
}

func (j *Job) newRun(tick time.Time) *run {
	limit, cancel := context.WithCancelCause(j.limit)
	return &run{job: j, tick: tick, limit: limit, cancel: cancel}
}

func (r *run) post() {
	j := r.job
	// This OnDone comes first, so that a user's may call Stop.
	opts := append(make([]executor.Option, 0, len(j.task)+3), executor.OnDone(r.ended))
	opts = append(append(opts, j.task...), executor.WithCancellation(r.limit))
	if j.retry != nil {
		opts = append(opts, executor.WithRetry(r))
	}
	ctx := context.WithValue(j.life, runKey{}, r)
	if err := j.ex.Post(ctx, r.call, opts...); r.answered(err) {
		j.report(context.WithoutCancel(ctx), fmt.Errorf("periodic: a run of job %q was refused: %w", j.name, err))
	}
}

// answered takes the executor's answer, and reports whether that is a refusal
// which the job's end does not explain.
func (r *run) answered(err error) (refused bool) {
	j := r.job
	j.mu.Lock()
	defer j.mu.Unlock()
	r.leaveDoor()
	switch {
	case err == nil:
	case j.isOver() || !errors.Is(err, result.ErrRejected) || errors.Is(err, result.ErrShutdown):
		r.retire()
	default:
		refused = true
		j.stats.Refusals++
		j.stats.LastErr = err
		r.remove()
	}
	if err != nil {
		r.cancel(ErrStopped)
	}
	j.proceed()
	return refused
}

// leaveDoor lets the job post its next run. It needs Job.mu.
func (r *run) leaveDoor() {
	if r.job.posting == r {
		r.job.posting = nil
	}
}

// call is one attempt.
func (r *run) call(ctx context.Context) error {
	if !r.begin() {
		// Only now, because the executor reports a task that it drops unrun,
		// and after Stop that is no news.
		r.cancel(ErrStopped)
		return context.Canceled
	}
	return r.job.fn(ctx)
}

func (r *run) begin() bool {
	j := r.job
	j.mu.Lock()
	defer j.mu.Unlock()
	switch r.phase {
	case gone:
		return false
	case queued:
		j.stats.Runs++
		j.stats.LastRun = time.Now()
	}
	r.phase = running
	return true
}

// Delay is the user's retry policy, for as long as the job lasts. So a failing
// run cannot hold up a drain.
func (r *run) Delay(attempt int, err error) (delay time.Duration, again bool) {
	j := r.job
	delay, again = j.retry.Delay(attempt, err)
	j.mu.Lock()
	defer j.mu.Unlock()
	if !again || j.isOver() {
		return 0, false
	}
	r.phase = resting
	return delay, true
}

func (r *run) ended(err error) {
	j := r.job
	defer r.cancel(ErrStopped)
	j.mu.Lock()
	defer j.mu.Unlock()
	r.leaveDoor()
	cutOff := j.isOver() && errors.Is(err, context.Canceled)
	if r.phase == resting || r.phase == running && err != nil && !cutOff && !errors.Is(err, result.ErrLate) {
		j.stats.Failures++
		j.stats.LastErr = err
	}
	r.retire()
	j.proceed()
}

// retire removes r, and counts it as a skip if it never started. It needs Job.mu.
func (r *run) retire() {
	if r.phase == queued {
		r.job.skip(1)
	}
	r.remove()
}

func (r *run) remove() {
	if i := slices.Index(r.job.runs, r); i >= 0 {
		r.job.runs = slices.Delete(r.job.runs, i, i+1)
	}
	r.phase = gone
}

// report must not let a panic in OnError end the program from a timer.
func (j *Job) report(ctx context.Context, err error) {
	defer func() {
		if value := recover(); value != nil {
			slog.ErrorContext(ctx, "periodic: Config.OnError panicked", "error", err, "panic", value)
		}
	}()
	j.ex.Config().OnError(ctx, err)
}
