package periodic_test

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/heddle/heddle/adapters/execotel"
	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/internal/bubble"
	"github.com/heddle/heddle/periodic"
)

func TestManyJobsCostNoGoroutineEach(t *testing.T) {
	const jobs = 100_000
	inBubble(t, func(t *testing.T, ex *bubble.Executor) {
		before := runtime.NumGoroutine()
		var runs atomic.Int64
		for i := range jobs {
			start(t, ex, periodic.Every(time.Minute), func(context.Context) error { runs.Add(1); return nil })
			if i%1000 == 0 {
				synctest.Sleep(time.Millisecond)
			}
		}
		assert.Less(t, runtime.NumGoroutine(), before+50)
		synctest.Sleep(time.Minute)
		assert.EqualValues(t, jobs, runs.Load())
		assert.Less(t, runtime.NumGoroutine(), before+50)
	})
}

func TestEndedJobIsCollectedWhileItsExecutorLives(t *testing.T) {
	inBubble(t, func(t *testing.T, ex *bubble.Executor) {
		job := weak.Make(start(t, ex, periodic.After(second), ex.Mark, periodic.WithTaskOptions(executor.WithCancellation(t.Context()))))
		synctest.Sleep(second)
		// These push the job's run out of the workers' records.
		for range 1000 {
			require.NoError(t, ex.Post(t.Context(), ex.Mark))
		}
		synctest.Sleep(second)
		runtime.GC()
		assert.Nil(t, job.Value())
	})
}

func TestEachRunIsATraceOfItsOwn(t *testing.T) {
	config := executor.Config{Observers: []executor.Observer{execotel.Observer(sdktrace.NewTracerProvider())}}
	bubble.Run(t, config, func(t *testing.T, ex *bubble.Executor) {
		var ids bubble.Log[trace.TraceID]
		start(t, ex, periodic.FixedDelay(time.Minute), func(ctx context.Context) error {
			ids.Add(trace.SpanContextFromContext(ctx).TraceID())
			return nil
		})
		synctest.Sleep(24 * time.Hour)
		distinct := map[trace.TraceID]bool{}
		for _, id := range ids.All() {
			distinct[id] = true
		}
		assert.Len(t, distinct, 24*60)
	})
}

// On real time, so that ticks, RunNow and Stop meet at any point.
func TestNoRunOverlapsOrFollowsStop(t *testing.T) {
	ex, err := executor.New(executor.Config{Workers: 2, QueueCapacity: 1})
	require.NoError(t, err)
	var group sync.WaitGroup
	for i := range 200 {
		group.Go(func() {
			var stopped, inside atomic.Bool
			var runs atomic.Uint64
			third := make(chan struct{})
			job, err := periodic.Start(ex, periodic.Every(time.Millisecond), func(context.Context) error {
				assert.False(t, inside.Swap(true), "overlap")
				defer inside.Store(false)
				if runs.Add(1) == 3 {
					close(third)
				}
				runtime.Gosched()
				assert.False(t, stopped.Load(), "a run outlasted Stop")
				return nil
			}, periodic.WithOverlap(periodic.Overlap(i%2)))
			if assert.NoError(t, err) {
				<-third
				assert.NoError(t, job.RunNow())
				runtime.Gosched()
				assert.NoError(t, job.Stop(t.Context()))
				stopped.Store(true)
				assert.Equal(t, runs.Load(), job.Stats().Runs)
			}
		})
	}
	group.Wait()
	require.NoError(t, ex.Shutdown(t.Context()))
}
