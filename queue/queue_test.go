package queue_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"go.uber.org/goleak"

	"github.com/heddle/heddle/internal/bubble"
	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/policy/policytest"
	"github.com/heddle/heddle/queue"
	"github.com/heddle/heddle/queue/queuetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func builtIn() map[string]queue.Factory {
	return map[string]queue.Factory{
		"heap": queue.Heap(), "fifo": queue.FIFO(), "lifo": queue.LIFO(), "deadline": queue.Deadline(),
		"aging": queue.Aging(time.Hour), "fastest aging": queue.Aging(1), "slowest aging": queue.Aging(math.MaxInt64),
	}
}

func TestBuiltInQueuesConform(t *testing.T) {
	for name, factory := range builtIn() {
		assert.NoError(t, queuetest.TestQueue(factory), name)
	}
}

func year(n int) time.Time { return time.Date(n, 1, 1, 0, 0, 0, 0, time.UTC) }

// filled returns a queue with a task for each of specs, numbered from 0.
func filled(factory queue.Factory, specs ...policytest.Spec) queue.TaskQueue {
	q := factory()
	var sequence uint64
	for _, spec := range specs {
		spec.Sequence = sequence
		q.Push(spec.Task())
		sequence++
	}
	return q
}

func TestOrders(t *testing.T) {
	specs := []policytest.Spec{
		0: {Priority: policy.Lowest},
		1: {Deadline: year(2100)},
		2: {Priority: policy.Highest},
		3: {},
		4: {Priority: policy.Low, Deadline: year(2050)},
		5: {Priority: policy.High, Deadline: year(2100)},
		6: {Deadline: year(2100)},
		7: {Priority: policy.Low, Deadline: year(9999)},
		8: {Deadline: year(1900)},
	}
	for name, want := range map[string][]uint64{
		"fifo":          {0, 1, 2, 3, 4, 5, 6, 7, 8},
		"lifo":          {8, 7, 6, 5, 4, 3, 2, 1, 0},
		"heap":          {2, 5, 1, 3, 6, 8, 4, 7, 0},
		"aging":         {2, 5, 1, 3, 6, 8, 4, 7, 0},
		"slowest aging": {2, 5, 1, 3, 6, 8, 4, 7, 0},
		"deadline":      {8, 4, 5, 1, 6, 7, 2, 3, 0},
	} {
		q := filled(builtIn()[name], specs...)
		var got []uint64
		for range specs {
			got = append(got, q.Pop().Sequence())
		}
		assert.Equal(t, want, got, name)
	}
}

func TestUrgencyRanksTheHeadsOfDifferentQueues(t *testing.T) {
	rising := []policytest.Spec{{Priority: policy.Lowest}, {Priority: policy.Low}, {}, {Priority: policy.High}, {Priority: policy.Highest}}
	for name, specs := range map[string][]policytest.Spec{
		"heap":     rising,
		"aging":    rising,
		"deadline": append(rising, policytest.Spec{Deadline: year(9999)}, policytest.Spec{Deadline: year(2100)}, policytest.Spec{Deadline: year(2050)}),
	} {
		var urgencies []int64
		for _, spec := range specs {
			urgencies = append(urgencies, filled(builtIn()[name], spec).Peek().Urgency)
		}
		assert.IsIncreasing(t, urgencies, name)
	}
}

func TestMemoryOfABurstIsGivenBack(t *testing.T) {
	const burst = 100_000
	tasks := []queue.Task{policytest.Spec{}.Task(), policytest.Spec{Deadline: year(2100)}.Task()}
	for name, factory := range builtIn() {
		q, before := factory(), bubble.LiveBytes()
		for i := range burst {
			q.Push(tasks[i%2])
		}
		for range burst - 1 {
			q.Pop()
		}
		assert.Less(t, bubble.LiveBytes()-before, int64(200<<10), name)
		assert.NotZero(t, q.Pop())
	}
}
