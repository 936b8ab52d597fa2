package ring

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRingBehavesLikeASlice(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // The same steps every time.
	var r Ring[int]
	want := []int{}
	for step := range 12_000 {
		// It fills and empties by turns, so that it grows and shrinks while wrapped.
		pushes := 80 - step/1_500%2*65
		switch n := random.IntN(100); {
		case step%700 == 0:
			gone := func(item int) bool { return item%3 == 0 }
			r.DeleteFunc(gone)
			want = slices.DeleteFunc(want, gone)
		case n < pushes || len(want) == 0:
			r.Push(step)
			want = append(want, step)
		case n%3 > 0:
			require.Equal(t, want[0], r.PopFront())
			want = want[1:]
		default:
			require.Equal(t, want[len(want)-1], r.PopBack())
			want = want[:len(want)-1]
		}
		require.Equal(t, len(want), r.Len())
		if len(want) > 0 {
			i := random.IntN(len(want))
			require.Equal(t, want[i], r.At(i))
		}
	}
}

func TestRingLetsGoOfItemsAndMemory(t *testing.T) {
	for name, remove := range map[string]func(*Ring[int]){
		"PopFront":   func(r *Ring[int]) { r.PopFront() },
		"PopBack":    func(r *Ring[int]) { r.PopBack() },
		"DeleteFunc": func(r *Ring[int]) { r.DeleteFunc(func(int) bool { return true }) },
	} {
		var r Ring[int]
		for range 5_000 {
			r.Push(1)
		}
		for r.Len() > 0 {
			remove(&r)
		}
		assert.LessOrEqual(t, len(r.slots), keptSize, name)
		assert.NotContains(t, r.slots, 1, name)
	}
}
