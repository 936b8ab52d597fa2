package execotel_test

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/codes"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/parallel"
	"github.com/heddle/heddle/scope"
)

func TestScopeHasOneSpanWithItsTasksBeneath(t *testing.T) {
	x := newTraced(t, executor.Config{})
	s := scope.New(x.request, x.Executor)
	s.Go(s.Context(), succeed, executor.WithName("from the scope"))
	s.Go(context.Background(), succeed, executor.WithName("from nowhere"))
	s.Go(x.mark(s.Context(), "step"), succeed, executor.WithName("from a span"))
	s.Go(x.request, func(ctx context.Context) error {
		s.Go(ctx, succeed, executor.WithName("from a task"))
		inner := scope.New(ctx, x.Executor, scope.WithName("inner"))
		inner.Go(ctx, succeed, executor.WithName("nested"))
		return inner.Wait()
	}, executor.WithName("plain"))
	require.NoError(t, s.Wait())

	assert.ElementsMatch(t, []string{
		"request", "request/scope", "request/scope/from the scope", "request/scope/from nowhere",
		"request/scope/step", "request/scope/step/from a span",
		"request/scope/plain", "request/scope/plain/from a task",
		"request/scope/plain/inner", "request/scope/plain/inner/nested",
	}, x.paths())
}

func TestFailedScopeIsAnErrorAndItsCancelledTasksAreNot(t *testing.T) {
	x := newTraced(t, executor.Config{Workers: 2})
	s := scope.New(x.request, x.Executor)
	s.Go(x.request, awaitEnd, executor.WithName("sibling"))
	s.Go(x.request, explode, executor.WithName("culprit"))
	<-s.Context().Done()
	s.Go(x.request, succeed, executor.WithName("unrun"))
	require.Error(t, s.Wait())

	assert.Contains(t, x.paths(), "request/scope/unrun")
	for name, code := range map[string]codes.Code{"scope": codes.Error, "culprit": codes.Error, "sibling": codes.Unset, "unrun": codes.Unset} {
		assert.Equal(t, code, x.only(name).Status().Code, name)
	}
}

func TestCancelledScopeIsNoError(t *testing.T) {
	x := newTraced(t, executor.Config{})
	s := scope.New(x.request, x.Executor)
	s.Go(x.request, awaitEnd)
	s.Cancel(errBroken)
	require.Error(t, s.Wait())
	assert.Equal(t, "cancelled", values(x.only("scope").Attributes())["heddle.status"])
	assert.Equal(t, codes.Unset, x.only("scope").Status().Code)
}

func TestLoopHasOneSpanWithItsHelpersBeneath(t *testing.T) {
	const workers = 4
	x := newTraced(t, executor.Config{Workers: workers})
	helped := make(chan struct{})
	help := sync.OnceFunc(func() { close(helped) })
	require.NoError(t, parallel.For(x.request, x.Executor, 10_000, func(_ context.Context, i int) error {
		if i > 0 {
			help()
		}
		<-helped // The first index waits until another worker has joined in.
		return nil
	}, parallel.WithTaskOptions(executor.WithName("loop"))))

	paths := x.paths()
	slices.Sort(paths)
	assert.LessOrEqual(t, len(paths), 1+workers)
	assert.Equal(t, []string{"request", "request/loop", "request/loop/loop"}, slices.Compact(slices.Clone(paths)))
	assert.Equal(t, "request/loop/loop", paths[2])
}
