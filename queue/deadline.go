package queue

import (
	"container/heap"
	"math"
	"slices"
	"time"

	"github.com/heddle/heddle/policy"
)

// Deadline runs the task with the earliest executor.WithDeadline first. Equal
// deadlines, and after them the tasks with none, are ordered as in [Heap].
func Deadline() Factory { return func() TaskQueue { return new(byDeadline) } }

type byDeadline struct {
	dated   datedHeap
	undated byPriority
}

func (*byDeadline) String() string { return "deadline" }

func (q *byDeadline) Push(task Task) {
	deadline, ok := task.Deadline()
	if !ok {
		q.undated.Push(task)
		return
	}
	// Sub saturates where UnixNano would overflow.
	since1970 := max(0, int64(deadline.Sub(time.Unix(0, 0))))
	urgency := max(math.MaxInt64-since1970, int64(policy.Highest)+1)
	q.dated = append(q.dated, Head{Task: task, Urgency: urgency, Firm: true})
	heap.Fix(&q.dated, len(q.dated)-1)
}

func (q *byDeadline) Peek() Head {
	if len(q.dated) == 0 {
		return q.undated.Peek()
	}
	return q.dated[0]
}

func (q *byDeadline) Pop() Task {
	if len(q.dated) == 0 {
		return q.undated.Pop()
	}
	task := q.dated[0].Task
	heap.Pop(&q.dated)
	return task
}

func (q *byDeadline) DeleteFunc(gone func(Task) bool) {
	q.undated.DeleteFunc(gone)
	q.dated = slices.DeleteFunc(q.dated, func(h Head) bool { return gone(h.Task) })
	q.dated.shrink()
	heap.Init(&q.dated)
}

// datedHeap moves no entry through an interface value, which would allocate.
type datedHeap []Head

func (h *datedHeap) Len() int      { return len(*h) }
func (h *datedHeap) Swap(i, j int) { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *datedHeap) Push(any)      { panic("queue: append and call heap.Fix instead") }

func (h *datedHeap) Less(i, j int) bool {
	a, b := &(*h)[i], &(*h)[j]
	if a.Urgency != b.Urgency {
		return a.Urgency > b.Urgency
	}
	if pa, pb := a.Task.Priority(), b.Task.Priority(); pa != pb {
		return pa > pb
	}
	return a.Task.Sequence() < b.Task.Sequence()
}

func (h *datedHeap) Pop() any {
	*h = slices.Delete(*h, len(*h)-1, len(*h))
	h.shrink()
	return nil
}

func (h *datedHeap) shrink() {
	if cap(*h) > 128 && len(*h) < cap(*h)/8 {
		*h = append(datedHeap(nil), *h...)
	}
}
