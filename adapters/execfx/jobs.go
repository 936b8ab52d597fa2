package execfx

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"go.uber.org/fx"

	"github.com/heddle/heddle/adapters/internal/fxcheck"
	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/periodic"
)

// Job declares a periodic job: the arguments of periodic.Start.
type Job struct {
	// Name names the job and its runs. "" means the name of Run.
	Name string
	// Executor is the name of the executor. "" means the default one.
	Executor string
	// Schedule says when Run is called.
	Schedule periodic.Schedule
	// Run is the work. Its error goes to the executor's OnError.
	Run func(context.Context) error
	// Options set the jitter, the overlap and the rest.
	Options []periodic.Option
}

// Periodic declares a job that starts with the application, and ends before the
// executors drain. constructor returns a [Job], and perhaps an error, and may
// take dependencies.
func Periodic(constructor any) fx.Option {
	return fx.Options(provideTo[Job]("Periodic", jobsGroup, constructor),
		fxcheck.Present[moduleMark]("execfx: Periodic: the job would never run; add execfx.Module"))
}

// Jobs is the jobs that [Periodic] declared.
type Jobs struct {
	mu      sync.Mutex
	started []*periodic.Job
}

// All returns the jobs in the order of their names. There are none until the
// application starts. A start hook of what depends on Jobs sees them all.
func (j *Jobs) All() []*periodic.Job {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.started)
}

type jobsParams struct {
	fx.In
	Lifecycle fx.Lifecycle
	// Executors comes first, so that only Needs decides what outlives them.
	Executors Executors
	Declared  []Job `group:"heddle.jobs"`
}

func newJobs(p jobsParams) *Jobs {
	j := new(Jobs)
	start := func(ctx context.Context) error {
		for _, job := range p.Declared {
			if err := j.start(job, p.Executors); err != nil {
				// fx does not call the stop hook of a start hook that failed.
				return errors.Join(fmt.Errorf("execfx: periodic job %q (%s): %w", job.Name, job.Schedule, err), j.stop(ctx))
			}
		}
		return nil
	}
	p.Lifecycle.Append(fx.Hook{OnStart: start, OnStop: j.stop})
	return j
}

func (j *Jobs) start(job Job, all Executors) error {
	if job.Run == nil {
		return errors.New("its Run is nil")
	}
	ex, err := all.Named(job.Executor)
	if err != nil {
		return err
	}
	if job.Name != "" {
		job.Options = append(slices.Clip(job.Options), periodic.WithTaskOptions(executor.WithName(job.Name)))
	}
	started, err := periodic.Start(ex, job.Schedule, job.Run, job.Options...)
	if err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.started = append(j.started, started)
	slices.SortFunc(j.started, func(a, b *periodic.Job) int { return strings.Compare(a.Name(), b.Name()) })
	return nil
}

// stop waits for the runs under way, which may use what is about to stop. It
// leaves half of the time, up to 10 s, for the drain.
func (j *Jobs) stop(ctx context.Context) error {
	ctx, cancel := leaving(ctx, 2, 10*time.Second)
	defer cancel()
	return together(j.All(), func(job *periodic.Job) error { return job.Stop(ctx) })
}
