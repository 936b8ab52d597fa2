package queue

import (
	"math/bits"

	"github.com/heddle/heddle/internal/ring"
	"github.com/heddle/heddle/policy"
)

// Heap is the default queue: the highest priority first, and within one
// priority the first to arrive. Push and Pop take constant time.
func Heap() Factory { return func() TaskQueue { return new(byPriority) } }

const priorities = int(policy.Highest-policy.Lowest) + 1

func levelOf(task Task) int { return int(task.Priority() - policy.Lowest) }

// byPriority is a heap whose entries are runs of equal priority. There are
// only five of those, so one byte says which exist.
type byPriority struct {
	occupied uint8
	runs     [priorities]ring.Ring[Task]
}

func (*byPriority) String() string { return "heap" }

func (q *byPriority) top() int { return bits.Len8(q.occupied) - 1 }

func (q *byPriority) Push(task Task) {
	level := levelOf(task)
	q.runs[level].Push(task)
	q.occupied |= 1 << level
}

func (q *byPriority) Peek() Head {
	level := q.top()
	urgency := int64(level) + int64(policy.Lowest)
	return Head{Task: q.runs[level].At(0), Urgency: urgency, Firm: urgency >= 0}
}

func (q *byPriority) Pop() Task {
	level := q.top()
	task := q.runs[level].PopFront()
	q.noteIfEmpty(level)
	return task
}

func (q *byPriority) DeleteFunc(gone func(Task) bool) {
	for level := range q.runs {
		q.runs[level].DeleteFunc(gone)
		q.noteIfEmpty(level)
	}
}

func (q *byPriority) noteIfEmpty(level int) {
	if q.runs[level].Len() == 0 {
		q.occupied &^= 1 << level
	}
}
