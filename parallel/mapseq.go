package parallel

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

// MapSeq returns the results of fn for the items of source, in their order unless
// [Unordered] is given. Each range over it ranges over source once. It reads a
// bounded window ahead, and yields a result without waiting for more input.
//
// An error is an item: one from source or fn, or a panic in fn, is yielded in its
// turn, and the stream goes on until the consumer breaks. So a MapSeq can be the
// source of another. The end of ctx, the executor's shutdown and a panic in source
// are yielded too, and end the stream.
//
// source runs on a goroutine of its own, outside the executor's limit. A break
// cancels the calls of fn that have started and waits for them; source exits at
// its next yield. To range inside a task, pass that task's context: the task then
// gives up its place while it waits, as in executor.Blocking.
//
// Each item is a task, so a timeout or a retry is for one item. Where that cannot
// be told (no task options, observers, default timeout or rate limit), a task
// whose item was quick takes further ones that are waiting.
func MapSeq[T, R any](ctx context.Context, ex *executor.Executor, source iter.Seq2[T, error],
	fn func(context.Context, T) (R, error), opts ...Option,
) iter.Seq2[R, error] {
	var set settings
	err := set.resolve(ctx, ex, call{name: "parallel.MapSeq", nilFunc: source == nil || fn == nil}, opts)
	return func(yield func(R, error) bool) {
		if err != nil {
			yield(*new(R), err)
			return
		}
		if err := newStream(ctx, ex, fn, set).consume(source, yield); err != nil {
			yield(*new(R), err)
		}
	}
}

// Lift makes a sequence that cannot fail a source for [MapSeq].
func Lift[T any](seq iter.Seq[T]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if seq == nil {
			yield(*new(T), errors.New("parallel.Lift: seq is nil"))
			return
		}
		seq(func(item T) bool { return yield(item, nil) })
	}
}

// consume runs the stream. It returns the error that ends it early, to be yielded
// once all has stopped, or nil if the source ended or the consumer broke off.
func (s *stream[T, R]) consume(source iter.Seq2[T, error], yield func(R, error) bool) error {
	if s.ctx.Err() != nil {
		return reason(s.ctx)
	}
	defer s.close()
	defer context.AfterFunc(s.ctx, s.wakeConsumer)()
	go s.read(source)
	go s.dispatch()

	for yielded, last := 0, 0; ; {
		batch := s.take(last)
		switch {
		case s.ctx.Err() != nil: // even if the source has ended: this may be why
			return reason(s.ctx)
		case len(batch) == 0:
			return s.sourceErr
		}
		for i := range batch {
			out := batch[i]
			batch[i] = output[R]{}
			switch {
			case s.ctx.Err() != nil:
				return reason(s.ctx)
			case out.err != nil && s.isShutdown(out):
				return out.err
			case !yield(out.value, out.err):
				return nil
			}
			if yielded++; s.progress != nil {
				s.progress(yielded, -1)
			}
		}
		last = len(batch)
	}
}

// isShutdown tells the shutdown of the stream's executor from that of another,
// which fn may use. An executor refuses tasks a moment before its context ends.
func (s *stream[T, R]) isShutdown(out output[R]) bool {
	return errors.Is(out.err, result.ErrShutdown) && (out.unrun || s.ex.Context().Err() != nil)
}

// take frees the room of the results just yielded, and waits for the next ones.
// It returns none if the stream has finished or its context has ended.
func (s *stream[T, R]) take(yielded int) (batch []output[R]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held -= yielded; s.held < s.windowNow() {
		s.room.Signal()
	}
	s.await(func() bool { return s.headIsReady() || s.drained() || s.ctx.Err() != nil })

	// A small share at a time, so that the source refills while the consumer works.
	n, most := 0, min(len(s.outputs), max(1, s.windowNow()/8))
	for n < most && s.outputs[n].ready {
		n++
	}
	batch, s.outputs = s.outputs[:n], s.outputs[n:]
	s.taken += int64(n)
	return batch
}

var errAbandoned = errors.New("parallel.MapSeq: the consumer has stopped")

// close waits for the calls of fn, but not for queued tasks, which will start
// none. It waits for the source only if that is inside its yield: elsewhere it
// may be blocked for good.
func (s *stream[T, R]) close() {
	s.mu.Lock()
	s.closed = true
	waitForSource := s.sourceWaits
	s.room.Signal()
	s.work.Signal()
	s.mu.Unlock()
	s.cancel(errAbandoned)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.await(func() bool { return s.running == 0 && s.dispatched && (s.sourceDone || !waitForSource) })
}

// reason returns an error that matches both ctx.Err() and its cause.
func reason(ctx context.Context) error {
	err, cause := ctx.Err(), context.Cause(ctx)
	if errors.Is(cause, err) {
		return cause
	}
	return fmt.Errorf("%w: %w", err, cause)
}
