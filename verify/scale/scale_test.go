// Package scale_test checks that time and memory grow in proportion to the load,
// and that the memory comes back. `make scale` runs it at full size.
package scale_test

import (
	"context"
	"flag"
	"runtime"
	"runtime/metrics"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/internal/bubble"
)

var full = flag.Bool("scale.full", false, "use the full sizes, and check time too")

const (
	// Each load also runs at this fraction of its size. Quadratic growth would
	// make an item this many times dearer at the larger one.
	fraction = 16
	// Caches, the collector and the growth of slices account for this much.
	timeSlack, memorySlack = 5, 2
	// An idle executor keeps some buffers and goroutines, whatever came before.
	keptBytes = 512 << 10
)

// cost is that of one run of a load.
type cost struct {
	nanos, bytes float64 // for each item
	peak, kept   int64
}

func TestCostIsLinearAndMemoryReturns(t *testing.T) {
	for _, l := range loads {
		t.Run(l.name, func(t *testing.T) {
			n := l.reduced
			if *full {
				n = l.full
			}
			small, large := l.measure(t, n/fraction), l.measure(t, n)
			t.Logf("%s: %d: %.0f ns and %.0f B each; %d: %.0f ns and %.0f B each; peak %d kB, kept %d kB",
				l.name, n/fraction, small.nanos, small.bytes, n, large.nanos, large.bytes, large.peak>>10, large.kept>>10)
			assert.LessOrEqual(t, large.peak, int64(memorySlack*small.bytes*float64(n))+keptBytes, "bytes at the peak")
			assert.LessOrEqual(t, large.kept, int64(keptBytes+l.keptEach*n), "bytes kept afterwards")
			if l.mostBytes > 0 {
				assert.LessOrEqual(t, large.bytes, l.mostBytes, "bytes for each task")
			}
			if *full {
				assert.LessOrEqual(t, large.nanos, timeSlack*small.nanos, "time for each item")
			}
		})
	}
}

func (l load) measure(t *testing.T, n int) (c cost) {
	ex, err := executor.New(l.config(n))
	require.NoError(t, err)
	defer func() { assert.NoError(t, ex.Shutdown(context.Background())) }()
	if l.goroutines {
		warmGoroutines(n)
	}
	heap, stacks := bubble.LiveBytes(), stackBytes()

	var measuring time.Duration
	start := time.Now()
	l.run(t, ex, n, func() {
		start := time.Now()
		c.peak = bubble.LiveBytes() - heap + stackBytes() - stacks
		measuring = time.Since(start)
	})
	require.NoError(t, ex.WaitIdle(t.Context()))
	c.nanos, c.bytes = float64(time.Since(start)-measuring)/float64(n), float64(c.peak)/float64(n)

	stats := ex.Stats()
	require.GreaterOrEqual(t, stats.Completed, uint64(n)) //nolint:gosec // n is positive.
	require.Equal(t, stats.Submitted, stats.Completed)
	c.kept = bubble.LiveBytes() - heap
	return c
}

// stackBytes returns what the frames took at the last collection. StackInuse
// would not do: it counts whole spans, whose free slots can hide a small load.
func stackBytes() int64 {
	scanned := []metrics.Sample{{Name: "/gc/scan/stack:bytes"}}
	metrics.Read(scanned)
	return int64(scanned[0].Value.Uint64()) //nolint:gosec // No stack is that large.
}

// warmGoroutines has the runtime make the records of n goroutines, which it
// never frees, so that they do not count against the executor.
func warmGoroutines(n int) {
	var all sync.WaitGroup
	release := make(chan struct{})
	for range n {
		all.Go(func() { <-release })
	}
	close(release)
	all.Wait()
	runtime.GC()
}
