package execconfig

import (
	"reflect"
	"slices"
	"strings"
)

// The top of a file, and the HEDDLE_ variables, may hold things that are the
// application's own. So only what looks like a slip is refused there.

// refuseMisspelt reports top-level keys that are one slip from a section that
// the file lacks.
func (r *reader) refuseMisspelt(section string) {
	for _, e := range r.source.root.entries {
		if e.value.kind == mapping && oneSlipApart(fold(e.key), fold(section)) {
			r.fail(value{}.at(e), "unknown section %s; write %q, or add an empty \"%s:\" if this one is the application's own", quote(e.key), section, section)
		}
	}
}

// oneSlipApart reports whether adding, dropping or changing a letter, or
// swapping two neighbours, turns a into b.
func oneSlipApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}

// refuseMisplaced reports executors' settings that stand outside the section.
func (r *reader) refuseMisplaced(executors, sections []string) {
	keys, _ := keysOf(reflect.TypeFor[executorKeys]())
	isForeign := func(e entry) bool { return !slices.Contains(keys, fold(e.key)) }
	isExecutor := make(map[string]bool)
	for _, name := range executors {
		isExecutor[fold(name)] = true
	}
	root := r.source.root
	hasSection, hasForeign := root.child(executorsKey) != nil, slices.ContainsFunc(root.entries, isForeign)
	for _, e := range root.entries {
		switch at := (value{}).at(e); {
		case slices.ContainsFunc(sections, func(name string) bool { return fold(name) == fold(e.key) }):
		case !hasForeign:
			r.fail(at, "%s is an executor's key; put it under \"executors:\" and then \"default:\"", quote(e.key))
		case isExecutor[fold(e.key)] && !e.value.anchored && len(e.value.entries) > 0 && !slices.ContainsFunc(e.value.entries, isForeign):
			r.fail(at, "%s is an executor; indent it under \"executors:\"", quote(e.key))
		case !hasSection && e.value.child(executorsKey) != nil:
			r.fail(at, "\"executors\" is under %s; move it to the top, or add an empty \"executors:\" there if this one is the application's own", quote(e.key))
		}
	}
}

// refuseStrayVariables reports variables that have an executor's name and an
// unknown key, or a key and an unknown name.
func (r *reader) refuseStrayVariables(executors, sections []string) {
	keys, _ := keysOf(reflect.TypeFor[executorKeys]())
	for _, name := range r.unasked() {
		begins := func(part string) bool { return strings.HasPrefix(name, variableName(variablePrefix, part)+"_") }
		ends := func(key string) bool {
			suffix := variableName("", key)
			return strings.HasSuffix(name, suffix) || strings.HasSuffix(key, "_limit") && strings.Contains(name, suffix+"_")
		}
		switch owner := slices.IndexFunc(executors, begins); {
		case slices.ContainsFunc(sections, begins):
		case owner >= 0:
			r.refuseVariable(name, variableName(variablePrefix, executors[owner]))
		case slices.ContainsFunc(keys, ends):
			r.fail(value{setBy: r.source.variables[name].name}, "unknown executor in HEDDLE_<EXECUTOR>_<KEY>; %s", choices(executors))
		}
	}
}
