package execfx

import (
	"slices"
	"strings"

	"go.uber.org/fx"

	"github.com/heddle/heddle/adapters/execconfig"
	"github.com/heddle/heddle/executor"
)

// ConfigFile reads the executors' settings from a YAML or JSON file, which must
// exist. To use a config that the application has loaded itself, provide an
// *execconfig.Source instead. With neither, the HEDDLE_ variables still count.
func ConfigFile(path string) fx.Option {
	return fx.Provide(func() (*execconfig.Source, error) { return execconfig.Load(path) })
}

type optionalSource struct {
	fx.In
	Source *execconfig.Source `optional:"true"`
}

func (o optionalSource) get() (*execconfig.Source, error) {
	if o.Source != nil {
		return o.Source, nil
	}
	return execconfig.Parse("environment", nil)
}

type sectionName string

// Section provides a T, which is a struct, read from another top-level section
// of the executors' config and from HEDDLE_<NAME>_<KEY> variables. defaults
// holds where those are silent. See execconfig.Source.Section.
func Section[T any](name string, defaults T) fx.Option {
	return fx.Options(
		supplyTo(sectionsGroup, sectionName(name)),
		fx.Provide(func(optional optionalSource) (T, error) {
			section := defaults
			source, err := optional.get()
			if err == nil {
				err = source.Section(name, &section)
			}
			return section, err
		}),
		Needs[T](), // so that a mistake stops the start even if nothing uses T
	)
}

// schema is a type of this package, so that it clashes with no application's.
type schema execconfig.Schema

type schemaParams struct {
	fx.In
	Bases    []executor.Config   `group:"heddle.executors"`
	Plugins  []execconfig.Plugin `group:"heddle.plugins"`
	Sections []sectionName       `group:"heddle.sections"`
}

func newSchema(p schemaParams) schema {
	s := schema{Executors: p.Bases, Plugins: p.Plugins}
	if !slices.ContainsFunc(s.Executors, isDefault) {
		s.Executors = append(s.Executors, executor.Config{Name: defaultName})
	}
	for _, name := range p.Sections {
		s.Sections = append(s.Sections, string(name))
	}
	// Groups come in random order.
	slices.SortFunc(s.Executors, func(a, b executor.Config) int { return strings.Compare(a.Name, b.Name) })
	slices.Sort(s.Sections)
	return s
}

func isDefault(config executor.Config) bool {
	return config.Name == "" || strings.EqualFold(config.Name, defaultName)
}
