package execconfig

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/queue"
	"github.com/heddle/heddle/waitstrategy"
)

// The keys that choose plugins.
const (
	policyKey = "policy"
	queueKey  = "queue"
	waitKey   = "wait_strategy"
)

// Plugin is a policy, queue or wait strategy that a config can choose by name.
// Make one with [Policy], [Queue] or [WaitStrategy].
type Plugin struct {
	key, name string
	settings  reflect.Type
	install   func(settings reflect.Value, config *executor.Config) error
}

// Policy names a scheduling policy.
//
// S is a struct for the keys that the long form has beside "name", as
// [Source.Section] describes, or struct{} if there are none. build is called
// for each executor that chooses the plugin, whenever the config is read.
func Policy[S any](name string, build func(S) (policy.SchedulingPolicy, error)) Plugin {
	return newPlugin(policyKey, name, build, func(c *executor.Config, p policy.SchedulingPolicy) bool {
		c.Policy = p
		return p != nil
	})
}

// Queue names a task queue. S and build are as for [Policy].
func Queue[S any](name string, build func(S) (queue.Factory, error)) Plugin {
	return newPlugin(queueKey, name, build, func(c *executor.Config, q queue.Factory) bool {
		c.Queue = q
		return q != nil
	})
}

// WaitStrategy names a wait strategy. S and build are as for [Policy].
func WaitStrategy[S any](name string, build func(S) (waitstrategy.WaitStrategy, error)) Plugin {
	return newPlugin(waitKey, name, build, func(c *executor.Config, w waitstrategy.WaitStrategy) bool {
		c.Wait = w
		return w != nil
	})
}

func newPlugin[S, P any](key, name string, build func(S) (P, error), set func(*executor.Config, P) bool) Plugin {
	plugin := Plugin{key: key, name: fold(name), settings: reflect.TypeFor[S]()}
	if build == nil {
		return plugin
	}
	plugin.install = func(settings reflect.Value, config *executor.Config) (err error) {
		// A reload must not bring a running service down.
		defer func() {
			if value := recover(); value != nil {
				err = fmt.Errorf("it panicked: %v", value)
			}
		}()
		typed, _ := reflect.TypeAssert[S](settings)
		built, err := build(typed)
		if err == nil && !set(config, built) {
			return errors.New("it returned nil")
		}
		return err
	}
	return plugin
}

// registry has plugins by key and then by name.
type registry map[string]map[string]Plugin

func newRegistry(plugins []Plugin) (registry, error) {
	all := registry{policyKey: {}, queueKey: {}, waitKey: {}}
	for _, p := range plugins {
		if p.name == "" || p.install == nil {
			return nil, fmt.Errorf("execconfig: plugin %q needs a name and a build function, given to Policy, Queue or WaitStrategy", p.name)
		}
		if p.settings.Kind() != reflect.Struct {
			return nil, fmt.Errorf("execconfig: the settings of plugin %q are a %s; they must be a struct", p.name, p.settings)
		}
		if _, taken := all[p.key][p.name]; taken {
			return nil, fmt.Errorf("execconfig: two %s plugins are named %q; rename one", p.key, p.name)
		}
		all[p.key][p.name] = p
	}
	return all, nil
}

// choice is a plugin's key. Its syntax depends on the plugin, so decodeFrom
// only keeps the place for resolve.
type choice struct{ written value }

func (c *choice) decodeFrom(_ *reader, v value) { c.written = v }

// chosen is a plugin's name and settings, for comparing.
type chosen struct {
	name     string
	settings any
}

// resolve reads the short or the long form, and puts the plugin in config.
func (c choice) resolve(r *reader, plugins map[string]Plugin, config *executor.Config) chosen {
	group, name := c.written, c.written
	if group.kind == mapping {
		name.node = group.under("name", group.child("name")).node
	} else {
		group.node = &node{line: group.line}
	}
	inFile := fold(name.text)
	name = r.override(name)
	if name.setBy != "" && fold(name.text) != inFile {
		group.node = new(node) // The file's settings are another plugin's.
	}
	if name.kind == empty && !slices.ContainsFunc(group.entries, func(e entry) bool { return e.value.kind != empty }) {
		return chosen{}
	}
	plugin, ok := plugins[fold(name.text)]
	if !ok {
		problem := "has no plugin's name; write one alone, or under \"name\""
		if name.kind == scalar {
			problem = "unknown plugin " + quote(name.text)
		}
		r.fail(name, "%s; %s", problem, choices(slices.Sorted(maps.Keys(plugins))))
		return chosen{}
	}
	before := len(r.errs)
	settings := reflect.New(plugin.settings).Elem()
	r.decodeStruct(group, settings, "name")
	if len(r.errs) == before {
		if err := plugin.install(settings, config); err != nil {
			r.fail(name, "plugin %s: %w", plugin.name, err)
		}
	}
	return chosen{plugin.name, settings.Interface()}
}
