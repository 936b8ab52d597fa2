package parallel

import (
	"container/list"
	"context"
	"fmt"
	"iter"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

// quickWindow spreads the cost of waking each goroutine over many quick items.
// Slow items may be large, and get a narrow window.
const quickWindow = 256

// stream is one range over a MapSeq. Three goroutines share it with the tasks:
//
//   - the reader moves items from the source to inputs while the window has room
//   - the dispatcher makes tasks of inputs while the limit allows
//   - the consumer yields outputs
//
// The reader and the consumer run users' code that may block for any time, and a
// worker must not block on a full queue, so none of them can do the dispatching.
type stream[T, R any] struct {
	settings
	ctx      context.Context
	cancel   context.CancelCauseFunc
	ex       *executor.Executor
	fn       func(context.Context, T) (R, error)
	batching bool // a task may take further items
	nested   bool // the consumer is a task

	mu               sync.Mutex
	room, work, news sync.Cond // wake the reader, the dispatcher and the consumer

	inputs  []input[T]
	outputs []output[R] // in order, one for each input; unordered, only the ready
	taken   int64       // the position of outputs[0]
	held    int         // items read and not yet yielded

	futures   list.List          // if nested, those of the unfinished tasks, oldest first
	interrupt context.CancelFunc // ends the consumer's wait for one of them

	tasks, unstarted, running int
	quick                     bool // the latest task's items took microseconds

	closed, dispatched      bool
	sourceWaits, sourceDone bool
	sourceErr               error // its panic
}

type input[T any] struct {
	value    T
	position int64
}

type output[R any] struct {
	value R
	err   error
	ready bool
	unrun bool // err is the executor's, and not that of fn or the source
}

func newStream[T, R any](ctx context.Context, ex *executor.Executor, fn func(context.Context, T) (R, error), set settings) *stream[T, R] {
	s := &stream[T, R]{settings: set, ex: ex, fn: fn}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	s.room.L, s.work.L, s.news.L = &s.mu, &s.mu, &s.mu
	s.limit = min(s.limit, maxLimit)
	_, s.nested = executor.Current(ctx)
	config := ex.Config()
	s.batching = len(s.task) == 0 && config.DefaultTimeout == 0 && config.RateLimit == nil
	return s
}

// read is the reader.
func (s *stream[T, R]) read(source iter.Seq2[T, error]) {
	returned := false
	defer func() {
		var err error
		if !returned {
			err = s.reportSourcePanic(recover())
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.sourceDone, s.sourceErr = true, err
		s.tellConsumer()
	}()
	source(s.push)
	returned = true
}

// reportSourcePanic takes what recover returned, which is nil during a Goexit.
func (s *stream[T, R]) reportSourcePanic(value any) error {
	if value == nil {
		value = result.ErrGoexit
	}
	err := fmt.Errorf("parallel.MapSeq: the source failed: %w", &result.PanicError{Value: value, Stack: debug.Stack()})
	s.ex.Config().OnError(context.WithoutCancel(s.ctx), err)
	return err
}

// push adds an item, and then waits until there is room for the next. Waiting
// first would hold one item more than the window.
func (s *stream[T, R]) push(value T, err error) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return false
	}
	s.held++
	position := s.taken + int64(len(s.outputs))
	if !s.unordered {
		s.outputs = enqueue(s.outputs, output[R]{})
	}
	if err != nil {
		s.put(position, output[R]{err: err})
	} else {
		s.inputs = enqueue(s.inputs, input[T]{value, position})
		s.wakeDispatcher()
	}
	for s.held >= s.windowNow() && !s.closed {
		s.sourceWaits = true
		s.room.Wait()
		s.sourceWaits = false
	}
	return !s.closed
}

// enqueue appends to a slice that is consumed from the front, where append alone
// would allocate for each item of a queue that is always nearly empty.
func enqueue[E any](queue []E, element E) []E {
	if len(queue) == cap(queue) {
		queue = slices.Grow(queue, max(len(queue), 64))
	}
	return append(queue, element)
}

// The rest of this file needs mu.

func (s *stream[T, R]) windowNow() int {
	switch {
	case s.window > 0:
		return s.window
	case s.quick:
		return max(4*s.limit, quickWindow)
	}
	return 4 * s.limit
}

func (s *stream[T, R]) popInput() input[T] {
	in := s.inputs[0]
	s.inputs[0] = input[T]{}
	s.inputs = s.inputs[1:]
	return in
}

func (s *stream[T, R]) put(position int64, out output[R]) {
	out.ready = true
	if s.unordered {
		s.outputs = enqueue(s.outputs, out)
	} else {
		s.outputs[position-s.taken] = out
	}
	if s.headIsReady() {
		s.tellConsumer()
	}
}

func (s *stream[T, R]) headIsReady() bool { return len(s.outputs) > 0 && s.outputs[0].ready }

func (s *stream[T, R]) drained() bool { return s.sourceDone && s.held == 0 }
