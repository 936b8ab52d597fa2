// Package bitset provides a set of small integers for concurrent use.
package bitset

import (
	"math/bits"
	"sync/atomic"
)

// Set holds integers from 0 up to the size it was made with. Adding a member,
// or removing one that is not there, writes nothing, so a steady set is only
// ever read.
type Set []atomic.Uint64

// New returns an empty set for integers below size.
func New(size int) Set { return make(Set, (size+63)/64) }

func bit(i int) uint64 { return 1 << (i & 63) }

// Has reports whether i is a member.
func (s Set) Has(i int) bool { return s[i>>6].Load()&bit(i) != 0 }

// Add makes i a member.
func (s Set) Add(i int) {
	if !s.Has(i) {
		s[i>>6].Or(bit(i))
	}
}

// Remove makes i no member.
func (s Set) Remove(i int) {
	if s.Has(i) {
		s[i>>6].And(^bit(i))
	}
}

// Next returns the least member that is at least from and less than limit, or
// else -1.
func (s Set) Next(from, limit int) int { return s.NextNotIn(nil, from, limit) }

// NextNotIn is Next for the members that are not in except, which may be nil.
func (s Set) NextNotIn(except Set, from, limit int) int {
	for ; from < limit; from = from&^63 + 64 {
		word := s[from>>6].Load() &^ (bit(from) - 1)
		if word != 0 && except != nil {
			word &^= except[from>>6].Load()
		}
		if word != 0 {
			return lowest(word, from, limit)
		}
	}
	return -1
}

// NextAbsent is Next for the integers that are not members.
func (s Set) NextAbsent(from, limit int) int {
	for ; from < limit; from = from&^63 + 64 {
		if word := ^s[from>>6].Load() &^ (bit(from) - 1); word != 0 {
			return lowest(word, from, limit)
		}
	}
	return -1
}

// lowest returns the least bit of the word that holds from, if below limit.
func lowest(word uint64, from, limit int) int {
	if i := from&^63 + bits.TrailingZeros64(word); i < limit {
		return i
	}
	return -1
}

// Around calls yield for the members below limit, beginning at start and
// wrapping around, until it returns false.
func (s Set) Around(start, limit int, yield func(int) bool) { s.AroundNotIn(nil, start, limit, yield) }

// AroundNotIn is Around for the members that are not in except, which may be nil.
func (s Set) AroundNotIn(except Set, start, limit int, yield func(int) bool) {
	start = min(start, limit)
	for from, to := start, limit; ; from, to = 0, start {
		for i := s.NextNotIn(except, from, to); i >= 0; i = s.NextNotIn(except, i+1, to) {
			if !yield(i) {
				return
			}
		}
		if from == 0 {
			return
		}
	}
}
