package executor

import (
	"fmt"
	"time"
)

// throttle applies the executor-wide rate. A worker takes a token before it
// takes a task, so tasks wait for tokens in their queues, where priorities and
// backpressure still hold. It is under Executor.mu.
type throttle struct {
	spare   int  // tokens that were taken and not used
	waiting bool // no task starts until timer fires
	timer   *time.Timer
}

func (t *throttle) stop() {
	if t.timer != nil {
		t.timer.Stop()
	}
}

// takeToken reports whether a task may start. It needs mu.
func (e *Executor) takeToken() bool {
	t := &e.throttle
	switch {
	case e.config.RateLimit == nil:
		return true
	case t.spare > 0:
		t.spare--
		return true
	case t.waiting:
		return false
	}
	wait := e.askRate("")
	if wait > 0 {
		t.waiting = true
		t.timer = time.AfterFunc(wait, func() {
			e.mu.Lock()
			defer e.mu.Unlock()
			t.waiting = false
			e.recheckAll()
		})
	}
	return wait <= 0
}

// refund keeps an unused token, but only one, or a burst would grow.
func (t *throttle) refund() { t.spare = 1 }

func (e *Executor) refundToken() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.throttle.refund()
}

// askRate lets the task start if the limiter panics.
func (e *Executor) askRate(key string) (wait time.Duration) {
	if e.config.RateLimit == nil {
		return 0
	}
	defer func() {
		if value := recover(); value != nil {
			e.fault(fmt.Sprintf("rate limiter %T", e.config.RateLimit), newPanicError(value))
		}
	}()
	return e.config.RateLimit.Take(key)
}
