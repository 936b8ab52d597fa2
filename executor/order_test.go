package executor_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/queue"
)

// stepper has tasks that each run until the test lets one end.
type stepper struct {
	*rig
	*rand.Rand
	proceed chan struct{}
	started list[*step]
	queued  []*step
	last    executor.Priority
}

type step struct {
	priority executor.Priority
	handle   *executor.Handle[int]
}

func newStepper(r *rig, seed uint64) *stepper {
	s := &stepper{rig: r, Rand: rand.New(rand.NewPCG(seed, 0)), proceed: make(chan struct{})} //nolint:gosec // A failure must repeat.
	for range r.Workers() {
		s.add()
		synctest.Wait()
	}
	s.queued = nil
	return s
}

// add mostly repeats the last priority, as such tasks may stay in the inbox.
func (s *stepper) add(opts ...executor.Option) {
	if s.IntN(3) == 0 {
		s.last = []executor.Priority{executor.Lowest, executor.Low, executor.Normal, executor.High, executor.Highest}[s.IntN(5)]
	}
	next := &step{priority: s.last}
	next.handle = s.start(func(context.Context) error {
		s.started.Add(next)
		<-s.proceed
		return nil
	}, append(opts, executor.WithPriority(s.last))...)
	s.queued = append(s.queued, next)
}

func (s *stepper) cancelOne() {
	i := s.IntN(len(s.queued))
	s.queued[i].handle.Cancel()
	s.queued = slices.Delete(s.queued, i, i+1)
}

// advance ends one task. It returns the one that started, and the earliest of
// the most urgent.
func (s *stepper) advance() (got, want *step) {
	want = slices.MaxFunc(s.queued, func(a, b *step) int { return int(a.priority - b.priority) })
	s.proceed <- struct{}{}
	synctest.Wait()
	started := s.started.All()
	got = started[len(started)-1]
	s.queued = slices.DeleteFunc(s.queued, func(other *step) bool { return other == got })
	return got, want
}

// play adds, cancels and ends tasks at random, and calls check for each start.
func (s *stepper) play(starts int, add func(), check func(got, want *step)) {
	defer close(s.proceed)
	for starts > 0 {
		switch choice := s.IntN(8); {
		case len(s.queued) == 0 || choice < 4:
			add()
		case choice == 4:
			s.cancelOne()
		default:
			check(s.advance())
			starts--
		}
	}
}

func TestOneWorkerKeepsOrderOfPriorityAndArrival(t *testing.T) {
	for seed := range uint64(100) {
		bubble(t, config{Workers: 1}, func(t *testing.T, r *rig) {
			s := newStepper(r, seed)
			s.play(60, func() { s.add(executor.WithAffinity(s.IntN(4) / 3)) }, func(got, want *step) {
				require.Same(t, want, got, "seed %d", seed)
			})
		})
	}
}

// There are too few starts for a worker's own turn in 32 to come.
func TestGuarantee09NoStrandedTask_TheMostUrgentOfAllQueuesComesFirst(t *testing.T) {
	for seed := range uint64(500) {
		bubble(t, config{Workers: 3, Policy: policy.RoundRobin()}, func(t *testing.T, r *rig) {
			s := newStepper(r, seed)
			s.play(20, func() { s.add() }, func(got, want *step) {
				require.Equal(t, want.priority, got.priority, "seed %d", seed)
			})
		})
	}
}

func TestTaskAgesFromItsSubmissionBehindALongTask(t *testing.T) {
	for priority := executor.Lowest; priority < executor.Highest; priority++ {
		bubble(t, config{Workers: 1, Queue: queue.Aging(time.Second)}, func(t *testing.T, r *rig) {
			release := r.hold()
			var order list[string]
			for range 2 {
				r.post(order.adds("old"), executor.WithPriority(priority))
			}
			time.Sleep(5 * time.Second)
			r.post(order.adds("new"), executor.WithPriority(executor.Highest))
			release()
			r.idle()
			assert.Equal(t, []string{"old", "old", "new"}, order.All(), priority)
		})
	}
}

func TestGuarantee09NoStrandedTask_OneNormalTaskIsFoundAmongManyLowQueues(t *testing.T) {
	const workers = 200
	for own := range uint32(2) {
		bubble(t, config{Workers: workers, Policy: byFlags}, func(t *testing.T, r *rig) {
			release := r.hold(executor.WithAffinity(1))
			for id := 2; id <= workers; id++ {
				r.hold(executor.WithAffinity(id))
			}
			var order list[string]
			for id := 2 - own; id <= workers; id++ {
				r.post(order.adds("low"), on(id), executor.WithPriority(executor.Low))
			}
			r.post(order.adds("normal"), on(workers-1))
			release()
			synctest.Wait()
			assert.Equal(t, "normal", order.All()[0])
		})
	}
}

// byCount is firm about plain tasks alone. Those with flags go first, and are the
// more urgent the more there are.
type byCount struct{ plain, flagged []queue.Task }

func (q *byCount) Push(task queue.Task) {
	if task.Flags() == 0 {
		q.plain = append(q.plain, task)
	} else {
		q.flagged = append(q.flagged, task)
	}
}

func (q *byCount) Peek() queue.Head {
	if len(q.flagged) > 0 {
		return queue.Head{Task: q.flagged[0], Urgency: int64(len(q.flagged))}
	}
	return queue.Head{Task: q.plain[0], Firm: true}
}

func (q *byCount) Pop() queue.Task {
	head := q.Peek().Task
	q.DeleteFunc(func(task queue.Task) bool { return task == head })
	return head
}

func (q *byCount) DeleteFunc(gone func(queue.Task) bool) {
	q.plain, q.flagged = slices.DeleteFunc(q.plain, gone), slices.DeleteFunc(q.flagged, gone)
}

func TestHeadThatIsNotFirmKeepsNoTaskFromItsQueue(t *testing.T) {
	factory := func() queue.TaskQueue { return new(byCount) }
	bubble(t, config{Workers: 3, Policy: byFlags, Queue: factory}, func(t *testing.T, r *rig) {
		r.hold(executor.WithAffinity(1))
		release := r.hold(executor.WithAffinity(2))
		r.hold(executor.WithAffinity(3))
		var order list[string]
		r.post(order.adds("own"), on(2))
		for range 5 {
			r.post(order.adds("urgent"), on(3))
		}
		release()
		synctest.Wait()
		assert.Equal(t, "urgent", order.All()[0])
	})
}
