package main

import (
	"fmt"
	"math"
)

// A target says what Heddle is compared with, and how well it should do.
type target struct {
	against reference
	// ratio is the least that the reference's time over Heddle's should be.
	// 0 means that the row has no target.
	ratio float64
	// allocs, unless 0, is the most allocations, the caller's closure included.
	allocs float64
}

// A reference finds a time to compare with. It reports false if what it needs
// was not measured.
type reference func(outcome) (name string, ns float64, ok bool)

func bestLibrary(o outcome) (string, float64, bool) {
	s, ok := o.best(library)
	return s.name, s.ns, ok
}

// bestOther is the fastest of the libraries and plain Go.
func bestOther(o outcome) (string, float64, bool) {
	s, ok := o.fastest(func(c contender) bool { return c.side == library || c.side == plain })
	return s.name, s.ns, ok
}

func theContender(name string) reference {
	return func(o outcome) (string, float64, bool) {
		s, ok := o.named(name)
		return name, s.ns, ok
	}
}

// perCore is the time of a perfect speed-up over a serial contender.
func perCore(name string) reference {
	return func(o outcome) (string, float64, bool) {
		s, ok := o.named(name)
		return name + " / cores", s.ns / float64(cores()), ok
	}
}

// within is the ratio at which Heddle takes percent more than the reference.
func within(percent float64) float64 { return 100 / (100 + percent) }

func (t target) String() string {
	switch {
	case t.ratio == 0:
		return ""
	case t.allocs == 0:
		return times(t.ratio)
	}
	return fmt.Sprintf("%s, %g allocs", times(t.ratio), t.allocs)
}

// A verdict is an outcome held against its target.
type verdict struct {
	ours      score
	against   string
	againstNs float64
	ratio     float64
	// word is "met", "short", or "" for a row with no target.
	word string
}

// judge reports false if Heddle or its reference was not measured.
func (o outcome) judge() (v verdict, ok bool) {
	t := o.row.target
	if v.ours, ok = o.best(ours); !ok {
		return v, false
	}
	if v.against, v.againstNs, ok = t.against(o); !ok {
		return v, false
	}
	v.ratio = v.againstNs / v.ours.ns
	// Allocations count to one decimal: a queue's growth is spread over its tasks.
	tooMany := t.allocs > 0 && math.Round(v.ours.allocs*10)/10 > t.allocs
	switch {
	case t.ratio == 0:
	case v.ratio >= t.ratio && !tooMany:
		v.word = "met"
	default:
		v.word = "short"
	}
	return v, true
}
