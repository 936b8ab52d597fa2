package execconfig

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

type kind int

const (
	empty kind = iota
	scalar
	list
	mapping
)

// node is a part of a config. A scalar stays text until the type of its key is
// known, so that 8, "8" and a variable's 8 all read alike.
type node struct {
	kind    kind
	text    string
	items   []*node
	entries []entry
	// line is 0 where there are no lines.
	line int
	// weight and height are the size and the depth with aliases expanded.
	weight, height int
	// anchored is true if aliases can refer to it.
	anchored bool
}

type entry struct {
	key   string
	line  int
	value *node
	// inherited entries come from "<<", and give way to earlier ones.
	inherited bool
}

func textNode(text string, line int) *node {
	if strings.TrimSpace(text) == "" {
		return &node{line: line}
	}
	return &node{kind: scalar, text: text, line: line}
}

// nodeOf converts what another parser has read.
func nodeOf(raw any) *node {
	switch value := reflect.ValueOf(raw); value.Kind() {
	case reflect.Invalid:
		return new(node)
	case reflect.Map:
		n := &node{kind: mapping}
		for key, item := range value.Seq2() {
			n.entries = append(n.entries, entry{key: fmt.Sprint(key), value: nodeOf(item.Interface())})
		}
		slices.SortFunc(n.entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
		return n
	case reflect.Slice:
		n := &node{kind: list}
		for _, item := range value.Seq2() {
			n.items = append(n.items, nodeOf(item.Interface()))
		}
		return n
	case reflect.Float64:
		// JSON parsers give floats, and Sprint would write a million as 1e+06.
		return textNode(strconv.FormatFloat(value.Float(), 'f', -1, 64), 0)
	default:
		return textNode(fmt.Sprint(raw), 0)
	}
}

// child returns the value of a key in any letter case, or nil.
func (n *node) child(key string) *node {
	if n != nil {
		for _, e := range n.entries {
			if fold(e.key) == fold(key) {
				return e.value
			}
		}
	}
	return nil
}

func (n *node) describe() string {
	switch n.kind {
	case list:
		return "a list"
	case mapping:
		return "a group of keys"
	default:
		return "the text " + quote(n.text)
	}
}

// fold gives the form in which names are compared.
func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// quote shows users' text in an error, cut to a readable length.
func quote(text string) string {
	const most = 80
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "..."
	}
	return strconv.Quote(text)
}
