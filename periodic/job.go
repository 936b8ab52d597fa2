// Package periodic runs a function on an executor by a schedule: at a fixed
// rate, with a fixed delay, by a cron line, or once after a delay.
//
// Each run is a posted task, so it obeys the executor's limit, shows in its
// Stats and is a trace of its own. Errors and panics go to the executor's
// OnError, and the job goes on. Between runs a job is a timer, not a goroutine.
package periodic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"sync"
	"time"

	"github.com/heddle/heddle/executor"
)

// ErrStopped is what [Job.RunNow] returns once the job has ended, and the cause
// with which a job cancels its runs.
var ErrStopped = errors.New("periodic: the job has ended")

// Job is a function on a schedule. Its methods may be called from any
// goroutine. Make one with [Start].
type Job struct {
	ex       *executor.Executor
	schedule Schedule
	fn       func(context.Context) error
	name     string
	settings
	retry executor.RetryPolicy

	// limit is the user's cancellation and deadline, which runs inherit.
	limit context.Context
	// life ends with the job. It has no values, so no run joins a trace.
	life    context.Context
	endLife context.CancelFunc
	done    chan struct{}

	mu      sync.Mutex
	timer   *time.Timer
	due     time.Time     // the next tick; zero if none is set
	offset  time.Duration // the jitter of due
	owed    ticks         // those that are still to be posted
	asked   time.Time     // when RunNow asked for a run that is not posted yet
	runs    []*run        // from their posting to their end
	posting *run          // the run that the executor has not accepted yet
	release func()        // lets go of the contexts; nil once done is closed
	stats   Stats
}

// Start runs fn on ex at each tick of schedule, until [Job.Stop] is called, ex
// begins to shut down, or a cancellation or deadline among the task options
// ends the job. The error names each bad argument.
//
// A run waits for room in a full queue, and that delays no other job. Under
// executor.Reject it is refused instead, which goes to OnError.
func Start(ex *executor.Executor, schedule Schedule, fn func(context.Context) error, opts ...Option) (*Job, error) {
	set, task, err := resolve(schedule, opts)
	if ex == nil || ex.Context() == nil {
		err = errors.Join(err, errors.New("periodic: Start: the executor is nil or was not made by executor.New"))
	}
	if fn == nil {
		err = errors.Join(err, errors.New("periodic: Start: fn is nil"))
	}
	if err != nil {
		return nil, err
	}
	j := &Job{ex: ex, schedule: schedule, fn: fn, settings: set, retry: task.Retry, done: make(chan struct{})}
	j.name = cmp.Or(task.Name, nameOf(fn))
	j.task = append(j.task, executor.WithName(j.name))
	// Each tick has a goroutine of its own, so CallerRuns would slow nobody
	// down, and would put no bound on the runs.
	if !task.HasWhenFull && ex.Config().WhenFull == executor.CallerRuns {
		j.task = append(j.task, executor.WithWhenFull(executor.Block))
	}

	j.mu.Lock()
	defer j.mu.Unlock()
	j.watchContexts(task)
	if cause := cmp.Or(context.Cause(ex.Context()), context.Cause(j.limit)); cause != nil {
		j.end()
		return nil, fmt.Errorf("periodic: Start: job %q: %w", j.name, cause)
	}
	now := time.Now()
	j.arm(schedule.Next(now))
	if j.atOnce {
		j.asked = now
		j.proceed()
	}
	return j, nil
}

func nameOf(fn func(context.Context) error) string {
	return runtime.FuncForPC(reflect.ValueOf(fn).Pointer()).Name()
}

// RunNow asks for one run outside the schedule, and does not wait for it. Unless
// the job allows overlap, it follows a run that has not ended. Calls that find
// such a request waiting share its run. With [After], it is the job's one run,
// brought forward.
func (j *Job) RunNow() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.isOver() {
		return ErrStopped
	}
	isSpent := j.schedule.kind == single && j.due.IsZero()
	if j.asked.IsZero() && !isSpent {
		j.asked = time.Now()
		j.proceed()
	}
	return nil
}

// Name returns what executor.WithName set, or else the name of the function.
func (j *Job) Name() string { return j.name }

// Executor returns the executor that the job was started on.
func (j *Job) Executor() *executor.Executor { return j.ex }

// Next returns when the next tick is due, jitter included. It is the zero time
// once the job has ended, and during a run of [FixedDelay] or [After].
func (j *Job) Next() time.Time { return j.Stats().Next }

// Done returns a channel that is closed when the job and its runs have ended.
func (j *Job) Done() <-chan struct{} { return j.done }

// Stats is a snapshot of a job.
type Stats struct {
	// Name is the job's name, and Schedule its schedule as text.
	Name, Schedule string
	// Next is what [Job.Next] returns.
	Next time.Time
	// LastRun is when the latest run started, or the zero time.
	LastRun time.Time
	// Active is how many runs are waiting, running or between attempts.
	Active int
	// Runs counts the runs that started. Further attempts do not count.
	Runs uint64
	// Skips counts the ticks that overlapped, were missed, or were dropped
	// before their run could start.
	Skips uint64
	// Failures counts the runs that ended in an error, a panic or a timeout.
	Failures uint64
	// Refusals counts the runs that the executor had no room for.
	Refusals uint64
	// LastErr is the latest failure or refusal. A success does not clear it.
	LastErr error
	// Ended is true once the job will make no further run.
	Ended bool
}

// Stats returns a snapshot, in constant time.
func (j *Job) Stats() Stats {
	j.mu.Lock()
	defer j.mu.Unlock()
	ended := j.isOver()
	stats := j.stats
	stats.Name, stats.Schedule = j.name, j.schedule.String()
	stats.Active, stats.Ended = len(j.runs), ended
	if !j.due.IsZero() {
		stats.Next = j.due.Add(j.offset)
	}
	return stats
}
