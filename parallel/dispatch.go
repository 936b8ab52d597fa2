package parallel

import (
	"container/list"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/heddle/heddle/executor"
)

// turn is how long a task goes on taking items before it makes way for the
// executor's other tasks.
const turn = 200 * time.Microsecond

// job is a task of a stream. Its fields are under the stream's mu.
type job[T, R any] struct {
	*stream[T, R]
	in             input[T]
	owes           bool // in has no output yet
	started, ended bool
	listed         *list.Element // in futures
}

// wantsTask needs mu. With quick items, a task that is yet to start will get
// through them sooner than several could.
func (s *stream[T, R]) wantsTask() bool {
	return len(s.inputs) > 0 && s.tasks < s.limit && (!s.quick || s.unstarted == 0)
}

// wakeDispatcher needs mu.
func (s *stream[T, R]) wakeDispatcher() {
	if s.wantsTask() {
		s.work.Signal()
	}
}

// dispatch is the dispatcher.
func (s *stream[T, R]) dispatch() {
	returned := false
	defer func() {
		if !returned { // a task ran on this goroutine and called Goexit
			go s.dispatch()
		}
	}()
	for j := s.nextJob(); j != nil; j = s.nextJob() {
		future := executor.Submit(s.ctx, s.ex, j.run, append(slices.Clip(s.task), executor.OnDone(j.end))...)
		if future.Status().Final() { // perhaps refused, and then OnDone is not called
			_, err := future.Get(s.ctx)
			j.end(err)
		} else if s.nested {
			j.list(future)
		}
	}
	returned = true
}

// nextJob returns nil when the stream is closed.
func (s *stream[T, R]) nextJob() *job[T, R] {
	s.mu.Lock()
	defer s.mu.Unlock()
	for !s.closed && !s.wantsTask() {
		s.work.Wait()
	}
	if s.closed {
		s.dispatched = true
		s.tellConsumer()
		return nil
	}
	s.tasks++
	s.unstarted++
	return &job[T, R]{stream: s, in: s.popInput(), owes: true}
}

// run leaves an error to end, because only the executor knows whether it is
// final, and what a panic or a timeout makes of it.
func (j *job[T, R]) run(ctx context.Context) (none struct{}, err error) {
	if !j.enter() {
		return none, errors.Join(context.Canceled, errAbandoned)
	}
	done, start, elapsed := 0, clock(), time.Duration(0)
	defer func() { j.leave(j.batching && clock()-start < time.Duration(done)*runTime) }()
	for {
		value, err := j.fn(ctx, j.in.value)
		if err != nil {
			return none, err
		}
		if done++; done%maxUntimed == 0 || done < maxUntimed && done&(done-1) == 0 {
			elapsed = clock() - start
		}
		if !j.deliver(value, j.batching && elapsed < turn && ctx.Err() == nil) {
			return none, nil
		}
	}
}

func (j *job[T, R]) enter() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.closed {
		return false
	}
	j.running++
	j.markStarted()
	j.wakeDispatcher()
	return true
}

// markStarted needs mu.
func (j *job[T, R]) markStarted() {
	if !j.started {
		j.started = true
		j.unstarted--
	}
}

// deliver stores the result of j.in, and reports whether there is a new j.in.
func (j *job[T, R]) deliver(value R, more bool) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.put(j.in.position, output[R]{value: value})
	if j.owes = more && len(j.inputs) > 0 && !j.closed; j.owes {
		j.in = j.popInput()
	}
	return j.owes
}

func (j *job[T, R]) leave(quick bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.quick = quick
	if j.running--; j.closed {
		j.tellConsumer()
	}
}

// end may be called twice.
func (j *job[T, R]) end(err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.ended {
		return
	}
	j.ended = true
	j.tasks--
	if j.listed != nil {
		j.futures.Remove(j.listed)
	}
	if j.owes {
		j.put(j.in.position, output[R]{err: err, unrun: !j.started})
	}
	j.markStarted()
	j.wakeDispatcher()
}
