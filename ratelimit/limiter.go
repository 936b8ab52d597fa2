// Package ratelimit limits how often an executor starts tasks, as a whole and
// for each key.
//
// Give a [Limiter] to executor.Config.RateLimit. The executor does the waiting,
// so a task holds no worker while it waits for a token.
package ratelimit

import (
	"fmt"
	"sync"
	"time"
)

// Config describes a Limiter. A keyed task needs a token of its key, and then
// one of the total.
type Config struct {
	// Total limits all tasks together.
	Total Limit
	// PerKey returns the limit of the tasks with one executor.WithKey. nil
	// means no limit. It is asked when a key that has been idle starts a task,
	// and for each task of a key with no limit. It runs under locks, so it
	// must be quick, and must not call the executor or the Limiter.
	//
	// A bad limit is reported to the executor's OnError, and limits nothing.
	PerKey func(key string) Limit
}

// Limiter is an executor.RateLimiter. Executors that share one share its rates.
//
// It forgets a key about a second after that key's bucket has filled up. With
// no keys left it has no timer, so it needs no closing. A nil or zero Limiter limits
// nothing.
type Limiter struct {
	perKey func(key string) Limit

	mu    sync.Mutex
	total *bucket
	keys  map[string]*bucket
	expiry
}

// New returns a limiter whose buckets are full, or an error for a bad Total.
func New(config Config) (*Limiter, error) {
	if err := config.Total.Validate(); err != nil {
		return nil, fmt.Errorf("%w (in Config.Total)", err)
	}
	return &Limiter{perKey: config.PerKey, total: newBucket("", config.Total)}, nil
}

// Take implements executor.RateLimiter. It takes a token of key, or of the total
// for "", and returns 0, or it takes none and returns how long until there is
// one. It panics if Config.PerKey returns a bad limit.
func (l *Limiter) Take(key string) (wait time.Duration) {
	if l == nil || key == "" && l.total == nil || key != "" && l.perKey == nil {
		return 0
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	// The library mints tokens twice if it is shown times out of order.
	now := time.Now()
	if key == "" {
		return l.total.take(now)
	}
	if known := l.keys[key]; known != nil {
		return known.take(now)
	}
	limit := l.perKey(key)
	if err := limit.Validate(); err != nil {
		panic(fmt.Errorf("%w (from Config.PerKey, for key %q)", err, key))
	}
	if fresh := newBucket(key, limit); fresh != nil {
		fresh.take(now)
		l.remember(fresh, now)
	}
	return 0
}
