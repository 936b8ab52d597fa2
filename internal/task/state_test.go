package task

import (
	"io"
	"math"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFieldsOfAStateDoNotOverlap(t *testing.T) {
	assert.Less(t, watched, State(1)<<depthShift, "the last flag must be below the depth")
	rest := State(1)<<workerShift - 1 - statusMask
	for status := Created; status <= Rejected; status++ {
		s := rest.At(Rejected-status, 1).At(status, math.MaxInt32)
		assert.Equal(t, []any{status, math.MaxInt32, rest}, []any{s.Status(), s.Worker(), s.At(Created, 0)})
		assert.Equal(t, status >= Completed, s.Ended())
	}
}

func TestOnlyAQueuedTaskThatNobodyHasTakenMayBeClaimed(t *testing.T) {
	for state, want := range map[State][2]bool{
		Pinned.At(Queued, 1):    {true, true},
		Held.At(Queued, 0):      {true, false},
		Taken.At(Queued, 1):     {false, false},
		State(0).At(Created, 0): {false, false},
		State(0).At(Running, 1): {false, false},
	} {
		assert.Equal(t, want, [2]bool{state.Unclaimed(), state.Ready()}, "%b", state)
	}
}

func TestMoveClearsOnlyTheFlagsOfTheLastPosition(t *testing.T) {
	task := New(nil)
	task.Init((Posted | Wanted | Held | Taken | Pinned).At(Queued, 3))
	assert.Equal(t, (Posted|Wanted|Exempt).At(Queued, 5), task.Move(Queued, 5, Exempt))
}

func TestEndKeepsFlagsThatAreSetMeanwhile(t *testing.T) {
	for range 1_000 {
		task := New(nil)
		task.Init(State(0).At(Running, 2))
		var waiter sync.WaitGroup
		waiter.Go(func() {
			task.Set(Wanted)
			<-task.Finished()
		})
		task.End(Failed, io.EOF)
		waiter.Wait()
		require.Equal(t, Wanted.At(Failed, 2), task.Load()&^watched)
		require.Same(t, io.EOF, task.Result())
	}
}
