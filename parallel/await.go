package parallel

import (
	"context"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

// A consumer that is a task gives up its place while it waits, because the source
// may depend on any task at all. It also waits through the future of the stream's
// oldest task, or the executor would not know what it depends on: a cycle through
// a key would hang, and a Pause would keep the consumer from finishing.

// await is the consumer's wait. It needs mu, and releases it meanwhile.
func (s *stream[T, R]) await(over func() bool) {
	if over() {
		return
	}
	s.mu.Unlock()
	defer s.mu.Lock()
	_ = executor.Blocking(s.ctx, func(context.Context) error { // neither argument is nil
		s.mu.Lock()
		defer s.mu.Unlock()
		for !over() {
			if future := s.oldestFuture(); future != nil {
				s.awaitFuture(future)
			} else {
				s.news.Wait()
			}
		}
		return nil
	})
}

// oldestFuture needs mu.
func (s *stream[T, R]) oldestFuture() *result.Future[struct{}] {
	if oldest := s.futures.Front(); oldest != nil {
		return oldest.Value.(*result.Future[struct{}])
	}
	return nil
}

// awaitFuture also returns at tellConsumer. It needs mu, and releases it meanwhile.
func (s *stream[T, R]) awaitFuture(future *result.Future[struct{}]) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(s.ctx))
	defer cancel()
	s.interrupt = cancel
	s.mu.Unlock()
	_, _ = future.Get(ctx) // the result comes through outputs
	s.mu.Lock()
	s.interrupt = nil
	if ctx.Err() == nil && s.oldestFuture() == future { // its OnDone is yet to come
		s.futures.Remove(s.futures.Front())
	}
}

// list lets the consumer wait through the job's future.
func (j *job[T, R]) list(future *result.Future[struct{}]) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.ended {
		return
	}
	if j.listed = j.futures.PushBack(future); j.futures.Len() == 1 {
		j.tellConsumer()
	}
}

// tellConsumer needs mu.
func (s *stream[T, R]) tellConsumer() {
	s.news.Signal()
	if s.interrupt != nil {
		s.interrupt()
		s.interrupt = nil
	}
}

func (s *stream[T, R]) wakeConsumer() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tellConsumer()
}
