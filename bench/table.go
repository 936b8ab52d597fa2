package main

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"
)

// A table is a header and its lines. It prints as aligned Markdown, which
// serves both the terminal and the page.
type table [][]string

func (t table) String() string {
	widths := make([]int, len(t[0]))
	for _, line := range t {
		for i, cell := range line {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	rule := make([]string, len(widths))
	for i, width := range widths {
		rule[i] = strings.Repeat("-", width)
	}
	var b strings.Builder
	for _, line := range append(table{t[0], rule}, t[1:]...) {
		for i, cell := range line {
			fmt.Fprintf(&b, "| %-*s ", widths[i], cell)
		}
		b.WriteString("|\n")
	}
	return b.String()
}

// details has a line for each contender of each outcome.
func details(outcomes ...outcome) table {
	t := table{{"row", "context", "contender", "ns", "CPU ns", "allocs"}}
	for _, o := range outcomes {
		name, context := o.row.name+", per "+o.row.unit, o.context
		for _, s := range o.scores {
			t = append(t, []string{name, context, label(s.name, s.setting), nanos(s.ns), nanos(s.cpu), allocs(s.allocs)})
			name, context = "", ""
		}
	}
	return t
}

// summary has a line for each outcome that can be judged.
func summary(outcomes []outcome) table {
	t := table{{"row", "context", "Heddle ns", "CPU ns", "allocs", "best plain Go, ns", "compared with, ns", "ratio", "target", "result"}}
	for _, o := range outcomes {
		v, ok := o.judge()
		if !ok {
			continue
		}
		plainGo := ""
		if s, ok := o.best(plain); ok {
			plainGo = s.name + " " + nanos(s.ns)
		}
		t = append(t, []string{
			o.row.name, o.context, nanos(v.ours.ns), nanos(v.ours.cpu), allocs(v.ours.allocs),
			plainGo, v.against + " " + nanos(v.againstNs), times(v.ratio), o.row.target.String(), v.word,
		})
	}
	return t
}

func label(name, setting string) string {
	if setting == "" {
		return name
	}
	return name + " (" + setting + ")"
}

func nanos(ns float64) string {
	switch {
	case ns < 10:
		return fmt.Sprintf("%.2f", ns)
	case ns < 100:
		return fmt.Sprintf("%.1f", ns)
	}
	return fmt.Sprintf("%.0f", ns)
}

// allocs is empty for NaN, which stands for those of another process.
func allocs(n float64) string {
	if math.IsNaN(n) {
		return ""
	}
	return fmt.Sprintf("%.2f", n)
}

func times(ratio float64) string {
	if ratio < 1 {
		return fmt.Sprintf("%.3fx", ratio)
	}
	return fmt.Sprintf("%.2fx", ratio)
}
