package executor_test

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/heddle/heddle/executor"
)

func TestSampledWaitsShowHowLongTheQueueGot(t *testing.T) {
	// Each submitter posts a burst, and then slow tasks at one a second.
	type load struct {
		submitters, burst, slow int
		burstTakes              time.Duration
		option                  executor.Option
	}
	key := executor.WithKey("k")
	eachBubble(t, config{Workers: 1, QueueCapacity: executor.Unbounded}, map[string]load{
		"many submitters with few tasks": {submitters: 50, slow: 4},
		"a burst of slow tasks":          {submitters: 1, burst: 300, burstTakes: time.Second},
		"a burst on one key":             {submitters: 1, burst: 64, burstTakes: time.Second, option: key},
		"overload after bursts":          {submitters: 8, burst: 40, slow: 80, option: executor.WithFlags(1)},
		"overload of a key after bursts": {submitters: 8, burst: 40, slow: 80, option: key},
	}, func(t *testing.T, r *rig, l load) {
		var waits list[time.Duration]
		post := func(d time.Duration) {
			posted := time.Now()
			r.post(func(ctx context.Context) error {
				waits.Add(time.Since(posted))
				return takes(d)(ctx)
			}, l.option)
		}
		var all sync.WaitGroup
		for range l.submitters {
			all.Go(func() {
				for range l.burst {
					post(l.burstTakes)
				}
				for range l.slow {
					time.Sleep(time.Second)
					post(time.Second)
				}
			})
		}
		all.Wait()
		sampled := r.idle().QueueWait.Max
		assert.InEpsilon(t, slices.Max(waits.All()), sampled, 0.25)
	})
}
