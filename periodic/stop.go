package periodic

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"time"

	"github.com/heddle/heddle/executor"
)

// Stop ends the job, so that no further run or attempt starts, and waits for a
// run that is under way. If ctx ends first, Stop ends that run's context and
// returns an error. It may be called twice or concurrently.
//
// A run may stop its own job. Given the run's context, Stop returns nil without
// waiting. A run that passes an unrelated context might be waiting for itself,
// so Stop then ends the job and returns an error instead of waiting.
func (j *Job) Stop(ctx context.Context) error {
	if ctx == nil {
		return errors.New("periodic: Stop: ctx is nil")
	}
	caller := runOf(ctx)
	if mustWait := j.stop(caller); !mustWait {
		return nil
	}
	if caller == nil && isInsideRun() {
		return fmt.Errorf("periodic: job %q is stopped, but Stop did not wait for it; inside a run, pass the run's context", j.name)
	}
	return executor.Blocking(ctx, j.awaitRuns)
}

func (j *Job) stop(caller *run) (mustWait bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, r := range slices.Clone(j.runs) {
		if r.phase == queued {
			r.retire()
		}
	}
	j.end()
	return len(j.runs) > 0 && !slices.Contains(j.runs, caller)
}

func (j *Job) awaitRuns(ctx context.Context) error {
	select {
	case <-j.done:
		return nil
	case <-ctx.Done():
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.runs) == 0 {
		return nil
	}
	for _, r := range j.runs {
		r.cancel(ErrStopped)
	}
	return fmt.Errorf("periodic: Stop cancelled job %q and left it running: %w", j.name, ctx.Err())
}

// isInsideRun reports whether this goroutine is in the function of any job.
func isInsideRun() bool {
	call := runtime.FuncForPC(reflect.ValueOf((*run).call).Pointer()).Name()
	stack := make([]uintptr, 1024)
	frames := runtime.CallersFrames(stack[:runtime.Callers(0, stack)])
	for {
		frame, more := frames.Next()
		if frame.Function == call || !more {
			return frame.Function == call
		}
	}
}

// watchContexts has the job end with its executor and its limits. It needs mu.
func (j *Job) watchContexts(task executor.Options) {
	j.life, j.endLife = context.WithCancel(context.Background())
	j.limit = task.Cancellation
	if j.limit == nil {
		j.limit = context.Background()
	}
	dropDeadline := func() {}
	if !task.Deadline.IsZero() {
		j.limit, dropDeadline = context.WithDeadline(j.limit, task.Deadline)
	}
	end := func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.end()
	}
	forgetExecutor, forgetLimit := context.AfterFunc(j.ex.Context(), end), context.AfterFunc(j.limit, end)
	j.release = func() {
		forgetExecutor()
		forgetLimit()
		dropDeadline()
	}
}

// isOver reports whether the job has ended. It does not wait for the news of a
// context, which comes on another goroutine. It needs mu.
func (j *Job) isOver() bool {
	over := j.life.Err() != nil || j.ex.Context().Err() != nil || j.limit.Err() != nil
	if over {
		j.end()
	}
	return over
}

// end may be called any number of times, and closes done when no run is left.
// Runs that the executor has accepted get the attempt they are at. It needs mu.
func (j *Job) end() {
	if j.life.Err() == nil {
		j.endLife()
		j.arm(time.Time{})
		j.skip(j.owed.count)
		j.owed, j.asked = ticks{}, time.Time{}
		for _, r := range j.runs {
			if r.phase == resting {
				r.cancel(ErrStopped)
			}
		}
	}
	if len(j.runs) == 0 && j.release != nil {
		j.release()
		j.release = nil
		close(j.done)
	}
}
