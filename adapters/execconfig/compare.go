package execconfig

import (
	"fmt"
	"slices"
)

// checkComplete returns an error if s, a new version of the file that gave
// previous, looks half-written. The first half of a YAML file is often valid,
// so it goes by these signs: the file has become empty, it has lost its final
// line break or its last keys, or it now ends in a key with no value.
//
// JSON, and YAML whose last line is "...", always pass.
func (s *Source) checkComplete(previous *Source) error {
	if s.sealed {
		return nil
	}
	var sign string
	before, now := previous.root.lastPath(), s.root.lastPath()
	last, lastWas := s.root.lookUp(now), previous.root.lookUp(now)
	switch {
	case len(before) == 0:
		return nil
	case len(now) == 0:
		sign = "it is empty"
	case s.unterminated && !previous.unterminated:
		sign = "its last line has no line break"
	case s.root.lookUp(before) == nil && lastWas != nil:
		sign = "it stops short of " + quote(before[len(before)-1]) + ", which was its last key"
	case last != nil && last.kind == empty && !last.equal(lastWas):
		sign = "its last key, " + quote(now[len(now)-1]) + ", has no value"
	default:
		return nil
	}
	return fmt.Errorf("execconfig: %s: looks half-written: %s; if it is complete, end it with a line of \"...\"", s.origin, sign)
}

// lastPath returns the keys that lead to the value that was written last.
func (n *node) lastPath() []string {
	for _, e := range slices.Backward(n.entries) {
		if !e.inherited {
			return append([]string{e.key}, e.value.lastPath()...)
		}
	}
	return nil
}

func (n *node) lookUp(path []string) *node {
	for _, key := range path {
		n = n.child(key)
	}
	return n
}

// sectionChanges returns the keys of a top-level section that are written
// otherwise than in previous, in order and in the form "nats.url".
func (s *Source) sectionChanges(name string, previous *Source) []string {
	var changed []string
	now, before := s.root.child(name).byKey(), previous.root.child(name).byKey()
	for _, values := range []map[string]*node{now, before} {
		for key := range values {
			if !now[key].equal(before[key]) {
				changed = append(changed, name+"."+key)
			}
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed)
}

func (n *node) byKey() map[string]*node {
	values := make(map[string]*node)
	if n != nil {
		for _, e := range slices.Backward(n.entries) {
			values[fold(e.key)] = e.value
		}
	}
	return values
}

// equal ignores the lines that the two are on.
func (n *node) equal(other *node) bool {
	if n == nil || other == nil {
		return n == other
	}
	return n.text == other.text && slices.EqualFunc(n.items, other.items, (*node).equal) &&
		slices.EqualFunc(n.entries, other.entries, func(a, b entry) bool { return a.key == b.key && a.value.equal(b.value) })
}
