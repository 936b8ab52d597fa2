package queue

import (
	"time"

	"github.com/heddle/heddle/internal/ring"
	"github.com/heddle/heddle/policy"
)

// Aging is a [Heap] in which a task gains one level of priority for each step
// that it has waited. So no task is overtaken by one that arrives more than
// four steps after it, however urgent that is. It reads the clock for each
// task.
//
// If step is not positive, executor.New refuses the queue.
func Aging(step time.Duration) Factory {
	return func() TaskQueue {
		if step <= 0 {
			panic("queue.Aging: step must be positive, got " + step.String())
		}
		return &byAge{step: min(step, maxStep), origin: time.Now()}
	}
}

// maxStep keeps a few steps from overflowing a Duration.
const maxStep = 10 * 365 * 24 * time.Hour

type byAge struct {
	step   time.Duration
	origin time.Time
	runs   [priorities]ring.Ring[aged]
}

type aged struct {
	task Task
	// due is when a Normal task of the same standing would have arrived.
	due time.Duration
}

func (q *byAge) String() string { return "aging(" + q.step.String() + ")" }

func (q *byAge) Push(task Task) {
	due := time.Since(q.origin) - time.Duration(task.Priority())*q.step
	q.runs[levelOf(task)].Push(aged{task, due})
}

// next returns the run whose head is due first.
func (q *byAge) next() *ring.Ring[aged] {
	var best *ring.Ring[aged]
	for level := range q.runs {
		if run := &q.runs[level]; run.Len() > 0 && (best == nil || run.At(0).due < best.At(0).due) {
			best = run
		}
	}
	return best
}

// Peek is never Firm: a task starts to age only when it is pushed.
func (q *byAge) Peek() Head {
	head := q.next().At(0)
	priority := head.task.Priority()
	waited := time.Since(q.origin) - head.due - time.Duration(priority)*q.step
	return Head{Task: head.task, Urgency: int64(priority-policy.Normal) + int64(waited/q.step)}
}

func (q *byAge) Pop() Task { return q.next().PopFront().task }

func (q *byAge) DeleteFunc(gone func(Task) bool) {
	for level := range q.runs {
		q.runs[level].DeleteFunc(func(a aged) bool { return gone(a.task) })
	}
}
