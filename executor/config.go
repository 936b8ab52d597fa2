package executor

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/heddle/heddle/internal/task"
	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/queue"
	"github.com/heddle/heddle/waitstrategy"
)

// Limits and defaults of a [Config].
const (
	// MaxWorkers is the most workers that an executor may have.
	MaxWorkers = 100_000
	// MaxQueueCapacity is the greatest QueueCapacity short of Unbounded.
	MaxQueueCapacity = 100_000_000
	// Unbounded, as a capacity or a key's limit, lifts the limit.
	Unbounded = math.MaxInt
	// DefaultQueueCapacity is what a QueueCapacity of 0 means.
	DefaultQueueCapacity = 1024
)

// FullAction is what a submission does when there is no room for it:
// [Block], [Reject] or [CallerRuns]. Its String method gives the name in a config
// file, such as "caller_runs".
type FullAction = task.FullAction

// The actions.
const (
	// Block waits for room, for the end of the context, or for shutdown.
	Block = task.Block
	// Reject refuses the task with result.ErrQueueFull.
	Reject = task.Reject
	// CallerRuns runs the task on the submitter's goroutine, past the limit
	// of Workers. A pinned or keyed task blocks instead.
	CallerRuns = task.CallerRuns
)

// Config describes an executor. The zero Config is a good executor for CPU
// work. For I/O, set Workers.
type Config struct {
	// Name appears in errors, logs, spans and metrics. "" means "default".
	Name string
	// Workers is how many tasks run at once. 0 means GOMAXPROCS. Goroutines
	// start on demand, so 10,000 for I/O is cheap.
	Workers int
	// QueueCapacity is how many tasks may wait for each worker. 0 means
	// DefaultQueueCapacity, and Unbounded lifts the limit.
	QueueCapacity int
	// WhenFull is what a submission does when no queue has room. The default
	// is Block.
	WhenFull FullAction
	// DefaultTimeout applies to tasks without WithTimeout. 0 means none.
	DefaultTimeout time.Duration
	// CancelOnShutdown makes Shutdown cancel tasks instead of draining them.
	CancelOnShutdown bool
	// NoStealing keeps each task on the worker where it was queued.
	NoStealing bool

	// Policy chooses each task's worker. nil means policy.AffinityThenLeastLoaded.
	Policy policy.SchedulingPolicy
	// Queue orders each worker's tasks. nil means queue.Heap.
	Queue queue.Factory
	// Wait decides when an idle worker parks. nil means waitstrategy.Park.
	Wait waitstrategy.WaitStrategy

	// KeyLimit says how many tasks of a key may run at once, and how many may
	// wait for it. It is called, concurrently and under no lock, when a key
	// that has no tasks gets one. nil, or a result of 0, means 1 and
	// QueueCapacity.
	KeyLimit func(key string) (running, queued int)
	// RateLimit limits how often tasks start. nil means no limit.
	RateLimit RateLimiter

	// Observers see every task start and end.
	Observers []Observer
	// OnError receives what nobody else would see: every panic, the failure
	// of a posted task, a posted task that is dropped unrun, and the faults of
	// plugins and observers. ctx has the task's values, and [Current] works on
	// it. It is called concurrently. nil means log/slog's default logger.
	OnError func(ctx context.Context, err error)
}

// RateLimiter hands out the tokens that tasks need to start. Package ratelimit
// has one. Each attempt of a task takes a token. Dedicated tasks and the
// helpers of a loop take none.
type RateLimiter interface {
	// Take takes one token and returns 0, or takes none and returns how long
	// to wait before asking again. The key "" stands for the executor as a
	// whole; a keyed task needs its key's token first. Take is called
	// concurrently, under locks of the executor, and must not block or call
	// the executor.
	Take(key string) (wait time.Duration)
}

func checkWorkers(name string, n, least int) error {
	if n < least || n > MaxWorkers {
		return fmt.Errorf("heddle: %s is %d; it must be from %d to %d", name, n, least, MaxWorkers)
	}
	return nil
}

func checkFullAction(name string, action FullAction) error {
	if action < Block || action > CallerRuns {
		return fmt.Errorf("heddle: %s is %d; it must be Block, Reject or CallerRuns", name, action)
	}
	return nil
}

func checkTimeout(name string, timeout time.Duration) error {
	if timeout < 0 {
		return fmt.Errorf("heddle: %s is %v; it must be positive, or 0 for none", name, timeout)
	}
	return nil
}

func (c *Config) check() error {
	errs := []error{
		checkWorkers("Config.Workers", c.Workers, 0),
		checkFullAction("Config.WhenFull", c.WhenFull),
		checkTimeout("Config.DefaultTimeout", c.DefaultTimeout),
	}
	if n := c.QueueCapacity; n < 0 || n > MaxQueueCapacity && n != Unbounded {
		errs = append(errs, fmt.Errorf("heddle: Config.QueueCapacity is %d; it must be from 0 to %d, or Unbounded", n, MaxQueueCapacity))
	}
	if i := slices.Index(c.Observers, nil); i >= 0 {
		errs = append(errs, fmt.Errorf("heddle: Config.Observers[%d] is nil", i))
	}
	if c.Queue != nil {
		if _, err := makeQueue(c.Queue); err != nil {
			errs = append(errs, fmt.Errorf("heddle: Config.Queue: %w", err))
		}
	}
	return errors.Join(errs...)
}

func (c *Config) fillDefaults() {
	if c.Name == "" {
		c.Name = "default"
	}
	if c.Workers == 0 {
		c.Workers = runtime.GOMAXPROCS(0)
	}
	if c.QueueCapacity == 0 {
		c.QueueCapacity = DefaultQueueCapacity
	}
	if c.Policy == nil {
		c.Policy = policy.AffinityThenLeastLoaded()
	}
	if c.Queue == nil {
		c.Queue = queue.Heap()
	}
	if c.Wait == nil {
		c.Wait = waitstrategy.Park()
	}
	if c.OnError == nil {
		c.OnError = logError
	}
	c.Observers = slices.Clone(c.Observers)
}
