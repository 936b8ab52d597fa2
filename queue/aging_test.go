package queue_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/internal/bubble"
	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/policy/policytest"
	"github.com/heddle/heddle/queue"
)

func TestAgingGainsOneLevelForEachStep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for old := policy.Lowest; old < policy.Highest; old++ {
			levels := time.Duration(policy.Highest-old) * time.Second
			for wait, want := range map[time.Duration]policy.Priority{levels - 1: policy.Highest, levels: old} {
				q := filled(queue.Aging(time.Second), policytest.Spec{Priority: old})
				synctest.Sleep(wait)
				assert.Equal(t, int64(old)+int64(wait/time.Second), q.Peek().Urgency)
				q.Push(policytest.Spec{Priority: policy.Highest}.Task())
				assert.Equal(t, want, q.Pop().Priority(), "%v after %v", old, wait)
			}
		}
	})
}

func TestLowestTaskRunsUnderEndlessUrgentOnes(t *testing.T) {
	const step, takes, backlog = time.Second, 10 * time.Millisecond, 8
	for _, workers := range []int{1, 4} {
		bubble.Run(t, executor.Config{Workers: workers, Queue: queue.Aging(step)}, func(t *testing.T, ex *bubble.Executor) {
			var urgent func(context.Context) error
			urgent = func(ctx context.Context) error {
				if time.Sleep(takes); ex.Elapsed() > 10*step {
					return nil
				}
				return ex.Post(ctx, urgent, executor.WithPriority(executor.Highest))
			}
			for range backlog * workers {
				require.NoError(t, ex.Post(t.Context(), urgent, executor.WithPriority(executor.Highest)))
			}
			require.NoError(t, ex.Post(t.Context(), ex.Mark, executor.WithPriority(executor.Lowest)))
			require.NoError(t, ex.WaitIdle(t.Context()))
			require.Len(t, ex.Times.All(), 1)
			assert.LessOrEqual(t, ex.Times.All()[0], 4*step+time.Duration(backlog*workers)*takes)
		})
	}
}

func TestAgingNeedsAPositiveStep(t *testing.T) {
	for _, step := range []time.Duration{0, -time.Second} {
		_, err := executor.New(executor.Config{Queue: queue.Aging(step)})
		assert.ErrorContains(t, err, "step must be positive")
	}
}
