package bitset_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/internal/bitset"
)

const size = 200

// edges are on both sides of each word's boundary.
var edges = []int{0, 1, 62, 63, 64, 65, 127, 128, 191, 192, size - 1, size}

func setOf(isMember func(int) bool) bitset.Set {
	s := bitset.New(size)
	for i := range size {
		if s.Add(i); !isMember(i) {
			s.Remove(i)
		}
	}
	return s
}

func matching(from, limit int, match func(int) bool) (found []int) {
	for i := from; i < limit; i++ {
		if match(i) {
			found = append(found, i)
		}
	}
	return found
}

func TestSearchesEqualAScan(t *testing.T) {
	even := func(i int) bool { return i%2 == 0 }
	for name, has := range map[string]func(int) bool{
		"empty": func(int) bool { return false }, "full": func(int) bool { return true },
		"sparse": func(i int) bool { return i == 63 || i == 192 }, "dense": func(i int) bool { return i != 64 && i != 191 },
	} {
		s, except := setOf(has), setOf(even)
		require.Equal(t, matching(0, size, has), matching(0, size, s.Has), name)
		for _, from := range edges {
			for _, limit := range edges {
				first := func(match func(int) bool) int { return append(matching(from, limit, match), -1)[0] }
				at := fmt.Sprint(name, " ", from, limit)
				require.Equal(t, first(has), s.Next(from, limit), at)
				require.Equal(t, first(func(i int) bool { return !has(i) }), s.NextAbsent(from, limit), at)
				require.Equal(t, first(func(i int) bool { return has(i) && !even(i) }), s.NextNotIn(except, from, limit), at)

				var visited []int
				s.Around(from, limit, func(i int) bool {
					visited = append(visited, i)
					return len(visited) < 100
				})
				want := append(matching(from, limit, has), matching(0, min(from, limit), has)...)
				require.Equal(t, want[:min(len(want), 100)], visited, at)
			}
		}
	}
}

func TestNeighboursInOneWordDoNotDisturbEachOther(t *testing.T) {
	s := bitset.New(64)
	var owners sync.WaitGroup
	for i := range 4 {
		owners.Go(func() {
			for range 5_000 {
				s.Add(i)
				added := s.Has(i)
				if s.Remove(i); !added || s.Has(i) {
					t.Errorf("a change of bit %d was lost", i)
					return
				}
			}
		})
	}
	owners.Wait()
}
