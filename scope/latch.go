package scope

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/heddle/heddle/result"
)

// Latch opens, once and for good, when it has been counted down to zero. Make
// one with [NewLatch].
type Latch struct {
	made   bool
	count  atomic.Int64
	opened result.Promise[struct{}]
}

// NewLatch returns a latch that opens at the count-th call of CountDown. With 0
// it is open. With less, Wait returns an error.
func NewLatch(count int) *Latch {
	l := &Latch{made: true}
	l.count.Store(int64(max(count, 0)))
	if count < 0 {
		l.opened.Fail(fmt.Errorf("scope: NewLatch: count is %d; it must not be negative", count))
	} else if count == 0 {
		l.opened.Resolve(struct{}{})
	}
	return l
}

// CountDown lowers the count by one. It does nothing to an open latch.
func (l *Latch) CountDown() {
	if l.count.Add(-1) == 0 {
		l.opened.Resolve(struct{}{})
	}
}

// Count returns how many more calls of CountDown it takes to open the latch.
func (l *Latch) Count() int { return int(max(l.count.Load(), 0)) }

// Wait returns nil when the latch is open, or an error when ctx ends first. A
// task that passes its context gives up its place meanwhile.
func (l *Latch) Wait(ctx context.Context) error {
	if !l.made {
		return errors.New("scope: a zero Latch would never open; use NewLatch")
	}
	_, err := l.opened.Future().Get(ctx)
	return err
}
