package execnats

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/periodic"
)

// Schedule posts a task with arg and opts at each tick of schedule, once across
// the fleet. Call it with the same name and schedule in any number of processes.
// Each posts every tick, from a job on its own ex, and an idempotency key makes
// those one task. A tick that passes while no such process runs is missed.
//
// The schedule is a periodic.Cron, or a periodic.Every, which is aligned to the
// clock. The processes' clocks must agree to within Config.ResultTTL.
func (k Kind[A, R]) Schedule(ex *executor.Executor, fleet *Fleet, name string, schedule periodic.Schedule, arg A, opts ...executor.Option) (*periodic.Job, error) {
	s, err := k.prepare(context.Background(), fleet, arg, opts, true)
	switch {
	case err != nil:
		return nil, err
	case name == "":
		return nil, errors.New("execnats: Schedule: the name is empty; processes agree on a job by its name")
	case s.options.key != "":
		return nil, errors.New("execnats: Schedule: WithIdempotencyKey cannot be used, because each tick is its own key")
	}
	opts = slices.Clip(slices.Clone(opts))
	return periodic.Start(ex, schedule.Aligned(), func(ctx context.Context) error {
		tick, _ := periodic.Tick(ctx)
		key := fmt.Sprintf("\x00tick %d %s", tick.UnixNano(), name)
		return k.Post(ctx, fleet, arg, append(opts, WithIdempotencyKey(key))...)
	},
		periodic.WithOverlap(periodic.QueueOverlap),
		// Dedicated, because busy workers must not hold a tick up.
		periodic.WithTaskOptions(executor.WithName("enqueue "+name), executor.Dedicated()))
}
