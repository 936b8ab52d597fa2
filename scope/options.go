package scope

import (
	"fmt"
	"slices"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/internal/task"
)

// Option is one setting of a scope. Options are plain values that may be kept
// and shared. The zero Option does nothing.
type Option struct {
	sets task.GroupConfig // zero fields set nothing
	err  error
}

// WithLimit lets at most n of the scope's tasks be queued or running at once.
// Past that, Go waits if the scope's owner calls it. If one of the scope's tasks
// does, Go returns at once and the new task starts when there is room.
// Dedicated tasks do not count.
func WithLimit(n int) Option {
	if n < 1 {
		return Option{err: fmt.Errorf("WithLimit: n is %d; it must be at least 1", n)}
	}
	return Option{sets: task.GroupConfig{Limit: n}}
}

// KeepGoing lets the other tasks go on after an error. Wait joins all errors.
func KeepGoing() Option { return Option{sets: task.GroupConfig{KeepGoing: true}} }

// WithName names the scope for observers, and so its span in a trace.
func WithName(name string) Option { return Option{sets: task.GroupConfig{Name: name}} }

// WithTaskOptions gives opts to each task of the scope. The options of a call of
// Go come later, and win.
func WithTaskOptions(opts ...executor.Option) Option {
	_, err := executor.ResolveOptions(opts...)
	return Option{sets: task.GroupConfig{Options: slices.Clone(opts)}, err: err}
}

func resolve(opts []Option) (config task.GroupConfig, err error) {
	for i := range opts {
		if err := opts[i].err; err != nil {
			return config, err
		}
		sets := &opts[i].sets
		if sets.Name != "" {
			config.Name = sets.Name
		}
		if sets.Limit > 0 {
			config.Limit = sets.Limit
		}
		config.KeepGoing = config.KeepGoing || sets.KeepGoing
		config.Options = append(config.Options, sets.Options...)
	}
	return config, nil
}
