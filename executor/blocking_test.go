package executor_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
)

func TestBlockingLetsOtherTasksRun(t *testing.T) {
	underEachPlugin(t, config{Workers: 2, QueueCapacity: 1}, func(t *testing.T, r *rig) {
		assert.Equal(t, time.Second, elapsed(func() {
			for i := range 20 {
				r.post(func(ctx context.Context) error { return executor.Blocking(ctx, takes(time.Second)) }, executor.WithAffinity(i%3))
			}
			r.idle()
		}))
	})
}

func TestBlockingLeavesTheLimitAsItWas(t *testing.T) {
	inside := map[string]func(context.Context, *rig) error{
		"fails":  func(context.Context, *rig) error { return errBoom },
		"panics": func(ctx context.Context, _ *rig) error { return panics(ctx) },
		"exits":  func(ctx context.Context, _ *rig) error { return exits(ctx) },
		"blocks": func(ctx context.Context, _ *rig) error { return executor.Blocking(ctx, fails) },
		"waits":  func(ctx context.Context, r *rig) error { return r.call(ctx, fails) },
	}
	eachBubble(t, config{Workers: 2}, inside, func(t *testing.T, r *rig, fn func(context.Context, *rig) error) {
		require.Error(t, r.call(t.Context(), func(ctx context.Context) error {
			return executor.Blocking(ctx, func(ctx context.Context) error { return fn(ctx, r) })
		}))
		assert.Equal(t, 3*time.Second, elapsed(func() {
			for range 6 {
				r.post(takes(time.Second))
			}
			r.idle()
		}))
	})
}

func TestBlockingKeepsTheKey(t *testing.T) {
	bubble(t, config{Workers: 2}, func(t *testing.T, r *rig) {
		key := executor.WithKey("k")
		r.post(func(ctx context.Context) error { return executor.Blocking(ctx, takes(time.Second)) }, key)
		assert.Equal(t, time.Second, elapsed(func() { r.run(nothing, key) }))
	})
}

func TestBlockingOutsideATaskIsAPlainCall(t *testing.T) {
	assert.Same(t, errBoom, executor.Blocking(t.Context(), fails))
}
