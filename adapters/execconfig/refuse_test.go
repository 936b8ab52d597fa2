package execconfig_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/adapters/execconfig"
	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/policy"
	"github.com/heddle/heddle/queue"
	"github.com/heddle/heddle/ratelimit"
)

func TestBadKeysNameTheFileTheKeyAndTheChoices(t *testing.T) {
	for keys, want := range map[string]string{
		"wrokers: 8":                     `: unknown key "wrokers"; the choices are workers, policy, queue,`,
		"workers: 1, workers: 2":         `: "workers" is a duplicate`,
		"workers: 1, Workers: 2":         `: "Workers" is a duplicate of the earlier "workers"`,
		"workers: -1":                    `.workers: is "-1"; it must be a whole number from 0 to 100000`,
		"workers: 100001":                `.workers: is "100001"`,
		"workers: 2.5":                   `.workers: is "2.5"`,
		"workers: 1.000":                 `.workers: is "1.000"`,
		"workers: true":                  `.workers: is "true"`,
		"workers: [1]":                   `.workers: is a list; it must be a single value`,
		"queue_capacity: 0":              `.queue_capacity: is "0"; it must be a whole number from 1 to 100000000, or unbounded`,
		"when_full: drop":                `.when_full: is "drop"; the choices are block, reject, caller_runs`,
		"default_timeout: 30":            `.default_timeout: is "30"; it must be a duration of 0s or more, with a unit`,
		"default_timeout: -1s":           `.default_timeout: is "-1s"`,
		"stealing: maybe":                `.stealing: is "maybe"; it must be true or false`,
		"policy: heap":                   `.policy: unknown plugin "heap"; the choices are affinity, affinity_then_least_loaded, least_loaded, round_robin`,
		"wait_strategy: {name: nap}":     `.wait_strategy: unknown plugin "nap"; the choices are backoff, park, spin, yield`,
		"queue: {step: 1s}":              `.queue: has no plugin's name`,
		"queue: [heap]":                  `.queue: has no plugin's name`,
		"queue: {name: heap, step: 1s}":  `.queue: unknown key "step"; the choices are name`,
		"queue: {name: aging, step: 5}":  `.queue.step: is "5"`,
		"queue: {name: aging, step: 0s}": `.queue: plugin aging: step must be more than 0s`,
		"key_limit: 4":                   `.key_limit: is the text "4"; it must be a group of keys`,
		"keys: {a: {running: 0}}":        `.keys."a".running: is "0"`,
		"keys: {a: {}, a: {}}":           `.keys: "a" is a duplicate`,
		"rate_limit: {per_second: 0}":    `.rate_limit.per_second: is "0"; it must be a number above 0`,
		"rate_limit: {per_second: NaN}":  `.rate_limit.per_second: is "NaN"`,
		"rate_limit: {burst: 5}":         `.rate_limit: has a burst and no rate`,
	} {
		_, err := read(withKeys(keys), execconfig.Schema{})
		assert.ErrorContains(t, err, "execconfig: app.yaml:2: executors.default"+want, keys)
	}
}

func TestBadFiles(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 60; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for text, want := range map[string]string{
		"executors:\n\tio:\n":                 "not tabs",
		"- a\n":                               "holds a list",
		"executors: 4\n":                      "must be a group of keys",
		"executors:\nExecutors:\n":            `"Executors" is a duplicate`,
		"executors: {io: {}, IO: {}}\n":       `"IO" is a duplicate`,
		"a: 1\n---\nexecutors:\n":             "line 3: a second document",
		"executor: {io: {}}\n":                `unknown section "executor"`,
		"exectuors: {io: {}}\n":               `unknown section "exectuors"`,
		"workers: 8\n":                        `"workers" is an executor's key`,
		"executors:\ndefault: {workers: 8}\n": `"default" is an executor; indent it`,
		"heddle: {executors: {}}\n":           `"executors" is under "heddle"`,
		"executors:\n  io:\n  workers: 8\n":   `executors.workers: is the text "8"`,
		"executors: {io: {<<: 4}}\n":          `"<<" takes a group of keys`,
		"a: &a [*a]\n":                        "finished value",
		bomb:                                  "with aliases expanded",
		strings.Repeat("[", 101) + "1" + strings.Repeat("]", 101): "100 levels",
	} {
		_, err := read(text, execconfig.Schema{})
		require.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "execconfig: app.yaml")
	}
}

func TestEveryMistakeIsListedUpToALimit(t *testing.T) {
	_, err := read(withKeys("workers: x, stealing: x"), execconfig.Schema{})
	require.ErrorContains(t, err, ".workers")
	require.ErrorContains(t, err, ".stealing")
	_, err = read(withKeys(strings.Repeat("x: 1, ", 100_000)), execconfig.Schema{})
	require.Error(t, err)
	assert.Len(t, strings.Split(err.Error(), "\n"), 20)
}

func TestLoadKeepsToTheSizeLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "app.yaml")
	_, err := execconfig.Load(path)
	require.ErrorIs(t, err, os.ErrNotExist)
	full := []byte(strings.Repeat("#", 1<<20))
	require.NoError(t, os.WriteFile(path, full, 0o600))
	_, err = execconfig.Load(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, append(full, '#'), 0o600))
	_, err = execconfig.Load(path)
	assert.ErrorContains(t, err, path+": larger than the limit of 1048576 bytes")
}

func TestBadSchemas(t *testing.T) {
	mine := func(build func(struct{}) (policy.SchedulingPolicy, error)) execconfig.Schema {
		return execconfig.Schema{Plugins: []execconfig.Plugin{execconfig.Policy("mine", build)}}
	}
	for want, schema := range map[string]execconfig.Schema{
		`two queue plugins are named "heap"`:             {Plugins: append(execconfig.Builtins(), execconfig.Queue("HEAP", execconfig.NoSettings(queue.FIFO)))},
		`plugin "" needs a name`:                         {Plugins: make([]execconfig.Plugin, 1)},
		`they must be a struct`:                          {Plugins: []execconfig.Plugin{execconfig.Queue("n", func(int) (queue.Factory, error) { return queue.FIFO(), nil })}},
		`two executors are named "IO"`:                   {Executors: []executor.Config{{Name: "io"}, {Name: "IO"}}},
		`unknown executor "default"; the choices are io`: {Executors: []executor.Config{{Name: "io"}}},
		`the program sets a limiter of its own`:          {Executors: []executor.Config{{RateLimit: new(ratelimit.Limiter)}}},
		`plugin "mine" needs a name and a build`:         mine(nil),
		`plugin mine: it returned nil`:                   mine(func(struct{}) (policy.SchedulingPolicy, error) { return nil, nil }),
		`plugin mine: no licence`:                        mine(func(struct{}) (policy.SchedulingPolicy, error) { return nil, errors.New("no licence") }),
		`plugin mine: it panicked: oops`:                 mine(func(struct{}) (policy.SchedulingPolicy, error) { panic("oops") }),
	} {
		_, err := read(withKeys("policy: mine, rate_limit: {per_second: 1}"), schema)
		assert.ErrorContains(t, err, want)
	}
}

func TestNilArguments(t *testing.T) {
	var none *execconfig.Source
	_, err := none.Executors(execconfig.Schema{})
	require.ErrorContains(t, err, "Source is nil")
	require.ErrorContains(t, new(execconfig.Source).Section("a", new(struct{})), "Source is nil")
	require.ErrorContains(t, parse(t, "").Section[brokerKeys]("a", nil), "must point to a struct")
	require.ErrorContains(t, parse(t, "").Section("a", new(int)), "must point to a struct")
	_, err = execconfig.FromKoanf("app", nil)
	assert.ErrorContains(t, err, "k is nil")
}
