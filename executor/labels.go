package executor

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
)

func (e *Executor) runningLabels() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	var labels []string
	named := make(map[*worker]bool)
	for _, s := range e.stays {
		named[s.place] = true
		if s.name != nil {
			labels = append(labels, *s.name)
		} else {
			labels = append(labels, label("", s.code))
		}
	}
	if e.totals().active() > len(labels) {
		for _, w := range e.team.Load().all {
			if w.busy.Load() && !named[w] {
				labels = append(labels, w.runningLabel())
			}
		}
	}
	return labels
}

func listLabels(labels []string) string {
	const most = 10
	slices.Sort(labels)
	labels = slices.Compact(labels)
	if len(labels) == 0 {
		return ""
	}
	quoted := make([]string, 0, most+1)
	for _, label := range labels[:min(most, len(labels))] {
		quoted = append(quoted, fmt.Sprintf("%q", label))
	}
	if len(labels) > most {
		quoted = append(quoted, "and others")
	}
	return " (" + strings.Join(quoted, ", ") + ")"
}

func label(name string, code uintptr) string {
	if name != "" {
		return name
	}
	if fn := runtime.FuncForPC(code); fn != nil {
		return fn.Name()
	}
	return "task"
}
