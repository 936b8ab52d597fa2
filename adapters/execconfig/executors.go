package execconfig

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/heddle/heddle/executor"
)

const (
	executorsKey = "executors"
	defaultName  = "default"
)

// Schema says what a config may name. The zero Schema allows any executor and
// the built-in plugins.
type Schema struct {
	// Executors are those that the program has, each with the values that hold
	// where the config is silent. A config that names another is refused. nil
	// means "default" and whichever the file names.
	Executors []executor.Config
	// Plugins are all that can be chosen. nil means [Builtins].
	Plugins []Plugin
	// Sections are the names given to [Source.Section]. Their variables are not
	// taken for those of an unknown executor.
	Sections []string
}

// Executors reads the "executors" section, and returns a Config that is ready
// for executor.New under each name: as the schema spells it, or else in lower
// case. The error lists the mistakes, up to 20.
func (s *Source) Executors(schema Schema) (map[string]executor.Config, error) {
	all, err := s.settings(schema)
	if err != nil {
		return nil, err
	}
	configs := make(map[string]executor.Config, len(all))
	for name, one := range all {
		configs[name] = one.config
	}
	return configs, nil
}

// settings is what a config says of one executor.
type settings struct {
	config executor.Config
	values map[string]any // by key, in a form that can be compared
}

// changed returns, in order, the keys whose values are not those of previous.
func (s settings) changed(previous settings) []string {
	keys, _ := keysOf(reflect.TypeFor[executorKeys]())
	return slices.DeleteFunc(keys, func(key string) bool { return reflect.DeepEqual(s.values[key], previous.values[key]) })
}

func (s *Source) settings(schema Schema) (map[string]settings, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	if schema.Plugins == nil {
		schema.Plugins = Builtins()
	}
	plugins, err := newRegistry(schema.Plugins)
	if err != nil {
		return nil, err
	}
	r := s.newReader()
	section := r.section(executorsKey)
	section.variable = variablePrefix
	bases, names, err := declared(schema.Executors, section.node)
	if err != nil {
		return nil, err
	}
	found := r.known(section, "executor", names)
	all := make(map[string]settings, len(bases))
	for _, base := range bases {
		all[base.Name] = r.readExecutor(section.under(base.Name, found[fold(base.Name)]), base, plugins)
	}
	r.refuseMisplaced(names, schema.Sections)
	r.refuseStrayVariables(names, schema.Sections)
	if err := r.err(); err != nil {
		return nil, err
	}
	return all, nil
}

// declared returns the executors that there are to be, and their names.
func declared(inCode []executor.Config, section *node) (bases []executor.Config, names []string, err error) {
	seen := make(map[string]bool)
	add := func(base executor.Config) bool {
		base.Name = cmp.Or(base.Name, defaultName)
		if seen[fold(base.Name)] {
			return false
		}
		seen[fold(base.Name)] = true
		bases, names = append(bases, base), append(names, base.Name)
		return true
	}
	for _, base := range inCode {
		if !add(base) {
			return nil, nil, fmt.Errorf("execconfig: two executors are named %q; rename one", cmp.Or(base.Name, defaultName))
		}
	}
	if inCode == nil {
		add(executor.Config{})
		for _, e := range section.entries {
			add(executor.Config{Name: fold(e.key)})
		}
	}
	return bases, names, nil
}

func (r *reader) readExecutor(v value, config executor.Config, plugins registry) settings {
	var written executorKeys
	target := reflect.ValueOf(&written).Elem()
	r.decode(v, target)
	if err := written.apply(&config); err != nil {
		r.fail(v, "%w", err)
	}
	keys, fields := keysOf(target.Type())
	values := make(map[string]any, len(keys))
	for i, key := range keys {
		values[key] = target.Field(fields[i]).Interface()
		if c, ok := values[key].(choice); ok {
			values[key] = c.resolve(r, plugins[key], &config)
		}
	}
	return settings{config, values}
}
