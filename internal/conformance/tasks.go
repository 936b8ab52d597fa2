package conformance

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/heddle/heddle/internal/task"
)

// View returns a view of a new task with these options.
func View(sequence uint64, options task.Options) task.View {
	t := task.New(nil)
	t.Spec = new(task.Host).NewSpec(&options).WithKey(options.Key, 0)
	return task.NewView(t, sequence)
}

// Tasks makes up tasks, the same ones for the same seed.
type Tasks struct {
	*rand.Rand
	sequence uint64
}

// NewTasks returns a source of tasks and of other choices.
func NewTasks(seed uint64) *Tasks {
	return &Tasks{Rand: rand.New(rand.NewPCG(seed, 0))} //nolint:gosec // A failure must repeat.
}

// Plain returns a task with no options.
func (s *Tasks) Plain() task.View { return View(s.next(), task.Options{}) }

// Like returns a task with these options, but for its key and its affinity.
func (s *Tasks) Like(options task.Options) task.View {
	options.Key, options.Affinity = oneOf(s, "", "a", "b"), oneOf(s, 0, 0, 1, 2)
	return View(s.next(), options)
}

// Mixed returns a plain task or one with any options, extreme ones too.
func (s *Tasks) Mixed() task.View {
	if s.IntN(4) == 0 {
		return s.Plain()
	}
	options := task.Options{
		Priority: oneOf(s, task.Lowest, task.Low, task.Normal, task.High, task.Highest),
		Affinity: oneOf(s, 0, 0, 1, 2, 9, 100_001, math.MaxInt),
		Key:      oneOf(s, "", "", "a", "b", "\xff"),
		Flags:    oneOf[uint32](s, 0, 0, 1, math.MaxUint32),
	}
	if s.IntN(2) == 0 {
		options.Deadline = time.Date(oneOf(s, 1900, 2020, 2100, 2100, 9999), 1, 1+s.IntN(8), 0, 0, 0, 0, time.UTC)
	}
	return View(s.next(), options)
}

// next leaves gaps, as an executor does.
func (s *Tasks) next() uint64 {
	s.sequence += 1 + s.Uint64N(3)
	return s.sequence
}

func oneOf[T any](s *Tasks, choices ...T) T { return choices[s.IntN(len(choices))] }
