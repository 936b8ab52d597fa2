// Package execconfig reads executors' settings from YAML or JSON, or from an
// application's koanf instance, with HEDDLE_<EXECUTOR>_<KEY> environment
// variables over them. It works without fx.
//
// Reading is strict. An unknown key or plugin, a duplicate or a bad value is an
// error that names the file, the key and the valid choices.
// docs/configuration.md lists the keys.
package execconfig

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/knadh/koanf/v2"
)

// maxSize is the size in bytes of the largest file that is read.
const maxSize = 1 << 20

// Source is a parsed config, with the environment as it was then. Its methods
// may be called concurrently.
type Source struct {
	origin    string
	isFile    bool // origin is its path
	root      *node
	variables map[string]variable
	// unterminated is true if the text did not end in a line break, and sealed
	// if its syntax shows that nothing is missing from the end.
	unterminated, sealed bool
}

// Load reads a YAML or JSON file of at most 1 MiB.
func Load(path string) (*Source, error) {
	file := readFile(path)
	if file.err != nil {
		return nil, file.err
	}
	source, err := Parse(path, file.data)
	if err != nil {
		return nil, err
	}
	source.isFile = true
	return source, nil
}

// readFile stops just past maxSize, and leaves the refusal to Parse.
func readFile(path string) reading {
	file, err := os.Open(path) //nolint:gosec // The application chooses its config file.
	if err != nil {
		return reading{err: fmt.Errorf("execconfig: %w", err)}
	}
	data, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	if err := errors.Join(err, file.Close()); err != nil {
		return reading{err: fmt.Errorf("execconfig: %w", err)}
	}
	return reading{data: data}
}

// Parse reads up to 1 MiB of YAML or JSON. origin names it in errors. With no data, the
// environment alone counts.
func Parse(origin string, data []byte) (*Source, error) {
	if len(data) > maxSize {
		return nil, fmt.Errorf("execconfig: %s: larger than the limit of %d bytes", origin, maxSize)
	}
	root, sealed, err := parseYAML(data)
	if err != nil {
		return nil, fmt.Errorf("execconfig: %s: %w", origin, err)
	}
	source, err := newSource(origin, root)
	if err != nil {
		return nil, err
	}
	source.sealed, source.unterminated = sealed, len(data) > 0 && data[len(data)-1] != '\n'
	return source, nil
}

// FromKoanf reads the config that an application has loaded itself. It has
// "executors" at its top: for one that is further down, pass k.Cut("heddle"),
// which is empty if there is no such key. origin names it in errors.
func FromKoanf(origin string, k *koanf.Koanf) (*Source, error) {
	if k == nil {
		return nil, errors.New("execconfig: FromKoanf: k is nil")
	}
	return newSource(origin, nodeOf(k.Raw()))
}

func newSource(origin string, root *node) (*Source, error) {
	if root.kind != mapping && root.kind != empty {
		return nil, fmt.Errorf("execconfig: %s: holds %s; it must hold sections, such as \"executors:\"", origin, root.describe())
	}
	variables, err := readEnvironment()
	if err != nil {
		return nil, err
	}
	return &Source{origin: origin, root: root, variables: variables}, nil
}

var errNilSource = errors.New("execconfig: the Source is nil or zero; make one with Load, Parse or FromKoanf")

func (s *Source) check() error {
	if s == nil || s.root == nil {
		return errNilSource
	}
	return nil
}
