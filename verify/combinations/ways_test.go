package combinations_test

import (
	"context"
	"time"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/parallel"
	"github.com/heddle/heddle/periodic"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/scope"
)

// way is a means of submitting. run returns the error that its user gets.
type way struct {
	name    string
	posted  bool
	grouped bool // late work counts as done
	run     func(*subject) error
}

var ways = []way{
	{name: "Post", posted: true, run: (*subject).post},
	{name: "Submit", run: (*subject).submit},
	{name: "Start", run: (*subject).start},
	{name: "Task", run: (*subject).enqueue},
	{name: "scope", grouped: true, run: (*subject).inScope},
	{name: "loop", grouped: true, run: (*subject).inLoop},
	{name: "periodic", posted: true, run: (*subject).onSchedule},
}

// subject is the task under test.
type subject struct {
	ex   *executor.Executor
	ctx  context.Context
	fn   func(context.Context) error
	opts []executor.Option

	cancels chan func()          // a way of its own to cancel, once there is one
	status  func() result.Status // nil if the way has no future
	done    chan error           // from OnDone
}

func (s *subject) compute(ctx context.Context) (int, error) { return 1, s.fn(ctx) }

func (s *subject) post() error {
	if err := s.ex.Post(s.ctx, s.fn, append(s.opts, executor.WithCancellation(s.ctx))...); err != nil {
		return err
	}
	return s.peekAtDone()
}

func (s *subject) peekAtDone() error {
	err := <-s.done
	s.done <- err
	return err
}

func (s *subject) submit() error { return s.get(executor.Submit(s.ctx, s.ex, s.compute, s.opts...)) }

func (s *subject) start() error {
	handle := executor.Start(s.ctx, s.ex, s.compute, s.opts...)
	s.cancels <- handle.Cancel
	return s.get(handle.Future())
}

func (s *subject) get(future *result.Future[int]) error {
	s.status = future.Status
	_, err := future.Get(context.Background())
	return err
}

func (s *subject) enqueue() error {
	task, err := executor.NewTask(s.fn, s.opts...)
	if err != nil {
		return err
	}
	s.status = task.Status
	if err := s.ex.Enqueue(s.ctx, task); err != nil {
		return err
	}
	return task.Wait(context.Background())
}

func (s *subject) inScope() error {
	group := scope.New(s.ctx, s.ex)
	s.cancels <- func() { group.Cancel(nil) }
	group.Go(s.ctx, s.fn, s.opts...)
	return group.Wait()
}

func (s *subject) inLoop() error {
	return parallel.For(s.ctx, s.ex, 1, func(ctx context.Context, _ int) error { return s.fn(ctx) }, parallel.WithTaskOptions(s.opts...))
}

func (s *subject) onSchedule() error {
	opts := append(s.opts, executor.WithCancellation(s.ctx)) //nolint:gocritic // s.opts is not used again.
	job, err := periodic.Start(s.ex, periodic.Every(time.Hour), s.fn, periodic.Immediate(), periodic.WithTaskOptions(opts...))
	if err != nil {
		return err
	}
	time.Sleep(finished.at)
	if err := job.Stop(context.Background()); err != nil || len(s.done) == 0 {
		return job.Stats().LastErr
	}
	return s.peekAtDone()
}
