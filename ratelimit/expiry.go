package ratelimit

import (
	"container/heap"
	"maps"
	"slices"
	"time"
)

// expiry forgets keys. A full bucket is the same as a new one, so forgetting it
// then, and no sooner, gives no key an extra token.
//
// There is one timer for all keys. With one for each, the runtime would keep the
// memory of a burst for good.
type expiry struct {
	byCheck bucketHeap
	timer   *time.Timer
	fireAt  time.Time // zero while the timer is not set
	most    int       // the size for which keys has room
}

const (
	// slack lets one firing serve many keys.
	slack = time.Second
	// batch bounds how long a firing holds the lock.
	batch = 1024
)

func (l *Limiter) remember(b *bucket, now time.Time) {
	if l.keys == nil {
		l.keys = make(map[string]*bucket)
	}
	l.keys[b.key] = b
	l.most = max(l.most, len(l.keys))
	b.checkAt = now.Add(b.timeToFill(now))
	heap.Push(&l.byCheck, b)
	l.setTimer()
}

func (l *Limiter) setTimer() {
	at := l.byCheck[0].checkAt.Add(slack)
	if !l.fireAt.IsZero() && !at.Before(l.fireAt) {
		return
	}
	l.fireAt = at
	if l.timer == nil {
		l.timer = time.AfterFunc(time.Until(at), l.forgetIdle)
	} else {
		l.timer.Reset(time.Until(at))
	}
}

func (l *Limiter) forgetIdle() {
	for more := true; more; {
		more = l.forgetBatch()
	}
}

func (l *Limiter) forgetBatch() (more bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	for checked := 0; len(l.byCheck) > 0 && !l.byCheck[0].checkAt.After(now); checked++ {
		if checked == batch {
			return true
		}
		b := l.byCheck[0]
		if wait := b.timeToFill(now); wait > 0 {
			b.checkAt = now.Add(max(wait, slack))
			heap.Fix(&l.byCheck, 0)
		} else {
			heap.Pop(&l.byCheck)
			delete(l.keys, b.key)
		}
	}
	// Maps never shrink, and maps.Clone keeps their size.
	if len(l.keys) <= l.most/8 {
		l.keys, l.byCheck, l.most = maps.Collect(maps.All(l.keys)), slices.Clone(l.byCheck), len(l.keys)
	}
	if l.fireAt = (time.Time{}); len(l.byCheck) > 0 {
		l.setTimer()
	}
	return false
}

type bucketHeap []*bucket

func (h *bucketHeap) Len() int           { return len(*h) }
func (h *bucketHeap) Less(i, j int) bool { return (*h)[i].checkAt.Before((*h)[j].checkAt) }
func (h *bucketHeap) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *bucketHeap) Push(b any)         { *h = append(*h, b.(*bucket)) }

func (h *bucketHeap) Pop() any {
	*h = slices.Delete(*h, len(*h)-1, len(*h))
	return nil
}
