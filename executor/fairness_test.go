package executor_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/queue"
)

func TestFloodBarelyDelaysAnotherTenant(t *testing.T) {
	const workers, length = 4, time.Millisecond
	high := func(string) (running, queued int) { return executor.Unbounded, 0 }
	each(t, map[string]executor.FullAction{"Block": executor.Block, "Reject": executor.Reject}, func(t *testing.T, action executor.FullAction) {
		bubble(t, config{Workers: workers, QueueCapacity: 64, WhenFull: action, KeyLimit: high}, func(t *testing.T, r *rig) {
			var flooding gauge
			flood := aside(func() error {
				for left := scaled(2_000, 100_000); left > 0; {
					if r.Post(t.Context(), flooding.around(takes(length)), executor.WithKey("flood")) == nil {
						left--
					} else {
						time.Sleep(length)
					}
				}
				return nil
			})
			for len(flood) == 0 {
				time.Sleep(10 * length)
				require.LessOrEqual(t, elapsed(func() { r.run(nothing, executor.WithKey("other")) }), 2*length)
			}
			assert.Equal(t, workers, flooding.peak())
		})
	})
}

func TestKeysTakeTurns(t *testing.T) {
	high := func(string) (running, queued int) { return executor.Unbounded, 0 }
	bubble(t, config{Workers: 1, KeyLimit: high}, func(t *testing.T, r *rig) {
		release := r.hold()
		var order list[string]
		for key := range strings.SplitSeq("aaaabbbbcc", "") {
			r.post(order.adds(key), executor.WithKey(key))
		}
		release()
		r.idle()
		assert.Equal(t, "abcabcabab", strings.Join(order.All(), ""))
	})
}

func TestAgingBoundsTheWaitOfTheLowestPriority(t *testing.T) {
	const step, length = 100 * time.Millisecond, 10 * time.Millisecond
	for _, workers := range []int{1, 2, 4} {
		bubble(t, config{Workers: workers, Queue: queue.Aging(step)}, func(t *testing.T, r *rig) {
			flood := within(t, 100*step)
			var urgent job
			urgent = func(ctx context.Context) error {
				if time.Sleep(length); flood.Err() != nil {
					return nil
				}
				return r.Post(ctx, urgent, executor.WithPriority(executor.Highest))
			}
			for range 4 * workers {
				r.post(urgent, executor.WithPriority(executor.Highest))
			}
			waited := elapsed(func() { r.run(nothing, executor.WithPriority(executor.Lowest)) })
			assert.LessOrEqual(t, waited, 5*step)
			if workers == 1 {
				assert.GreaterOrEqual(t, waited, 4*step)
			}
		})
	}
}
