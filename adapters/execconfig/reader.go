package execconfig

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// reader is one pass over a Source. It goes on after an error, so that one
// start shows every mistake.
type reader struct {
	source *Source
	// asked gives the path of the key that each variable would set.
	asked map[string]string
	errs  []error
}

func (s *Source) newReader() *reader { return &reader{source: s, asked: make(map[string]string)} }

// value is a node and where it stands.
type value struct {
	*node
	path string
	// variable would override it, and setBy has.
	variable, setBy string
}

// under returns the value of one of v's keys. n is nil if the key is absent.
func (v value) under(key string, n *node) value {
	if n == nil {
		n = &node{line: v.line}
	}
	child := value{node: n, path: strings.TrimPrefix(v.path+"."+key, ".")}
	if v.variable != "" {
		child.variable = variableName(v.variable, key)
	}
	return child
}

// at moves v, for an error, to the line of an entry.
func (v value) at(e entry) value {
	v.node = &node{line: e.line}
	return v
}

const mostErrors = 20

func (r *reader) fail(v value, format string, args ...any) {
	if len(r.errs) == mostErrors {
		return
	}
	where := r.source.origin
	if v.setBy != "" {
		where = v.setBy
	} else if v.line > 0 {
		where += ":" + strconv.Itoa(v.line)
	}
	if v.path != "" {
		where += ": " + v.path
	}
	r.errs = append(r.errs, fmt.Errorf("execconfig: %s: %w", where, fmt.Errorf(format, args...)))
}

func (r *reader) err() error { return errors.Join(r.errs...) }

// entries returns those of a mapping, less any whose keys same makes equal.
func (r *reader) entries(v value, same func(key string) string) []entry {
	if v.kind != mapping && v.kind != empty {
		r.fail(v, "is %s; it must be a group of keys", v.describe())
	}
	var unique []entry
	first := make(map[string]entry, len(v.entries))
	for _, e := range v.entries {
		if earlier, ok := first[same(e.key)]; !ok {
			first[same(e.key)] = e
			unique = append(unique, e)
		} else if !e.inherited {
			r.fail(v.at(e), "%s is a duplicate of the earlier %s; remove one", quote(e.key), quote(earlier.key))
		}
	}
	return unique
}

// known returns the values of a mapping by folded key, and reports each key
// that is not among valid. noun says what the keys are.
func (r *reader) known(v value, noun string, valid []string) map[string]*node {
	allowed := make(map[string]bool, len(valid))
	for _, name := range valid {
		allowed[fold(name)] = true
	}
	found := make(map[string]*node)
	for _, e := range r.entries(v, fold) {
		if allowed[fold(e.key)] {
			found[fold(e.key)] = e.value
		} else {
			r.fail(v.at(e), "unknown %s %s; %s", noun, quote(e.key), choices(valid))
		}
	}
	return found
}

// section returns a top-level key's value. The other keys may be the
// application's own, so they are not looked at.
func (r *reader) section(name string) value {
	own := *r.source.root
	own.entries = slices.DeleteFunc(slices.Clone(own.entries), func(e entry) bool { return fold(e.key) != fold(name) })
	own.line = 0
	top := value{node: &own, variable: variablePrefix}
	found := r.known(top, "section", []string{name})[fold(name)]
	if found == nil {
		r.refuseMisspelt(name)
	}
	return top.under(name, found)
}

func choices(valid []string) string {
	if len(valid) == 0 {
		return "there is nothing to set here"
	}
	return "the choices are " + strings.Join(valid, ", ")
}
