package execconfig

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/knadh/koanf/providers/env/v2"
	"github.com/knadh/koanf/v2"
)

const variablePrefix = "HEDDLE"

// variable is an environment variable, with its name as it was written.
type variable struct{ name, text string }

// readEnvironment returns the variables that are ours, by upper-case name.
func readEnvironment() (map[string]variable, error) {
	k := koanf.New("=") // No name has one, so none is split.
	err := k.Load(env.Provider("", env.Opt{TransformFunc: func(name, text string) (string, any) {
		if !strings.HasPrefix(strings.ToUpper(name), variablePrefix+"_") || strings.TrimSpace(text) == "" {
			return "", nil
		}
		return name, text
	}}), nil)
	if err != nil {
		return nil, fmt.Errorf("execconfig: reading the environment: %w", err)
	}
	variables := make(map[string]variable)
	for _, name := range k.Keys() {
		upper := strings.ToUpper(name)
		if other, ok := variables[upper]; ok {
			return nil, fmt.Errorf("execconfig: the variables %s and %s are duplicates; unset one", other.name, name)
		}
		variables[upper] = variable{name, k.String(name)}
	}
	return variables, nil
}

// variableName adds a key to the name of a variable.
func variableName(prefix, key string) string {
	return prefix + "_" + strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToUpper(r)
		}
		return '_'
	}, key)
}

// override returns v, or what its variable puts in its place. Names are built
// from keys and never split, since both executors and keys may have "_".
func (r *reader) override(v value) value {
	if v.variable == "" {
		return v
	}
	earlier, taken := r.asked[v.variable]
	r.asked[v.variable] = v.path
	set, ok := r.source.variables[v.variable]
	if !ok {
		return v
	}
	v.node, v.setBy = textNode(set.text, 0), set.name
	if taken && earlier != v.path {
		r.fail(v, "the variable could also mean %s; set these in the file", earlier)
	}
	return v
}

// serviceLink matches what Kubernetes sets for each Service in a namespace,
// which may well be called heddle-nats.
var serviceLink = regexp.MustCompile(`_(SERVICE_HOST|SERVICE_PORT(_.+)?|PORT(_\d+_(TCP|UDP|SCTP).*)?)$`)

// unasked returns the upper-case names of the variables that no key has used.
func (r *reader) unasked() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.source.variables)), func(name string) bool {
		_, asked := r.asked[name]
		return asked || serviceLink.MatchString(name)
	})
}

// refuseVariable reports a variable that begins with prefix and means nothing.
func (r *reader) refuseVariable(name, prefix string) {
	valid := slices.DeleteFunc(slices.Sorted(maps.Keys(r.asked)), func(asked string) bool {
		return !strings.HasPrefix(asked, prefix+"_")
	})
	r.fail(value{setBy: r.source.variables[name].name}, "unknown variable; %s", choices(valid))
}
