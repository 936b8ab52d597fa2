package execconfig_test

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/knadh/koanf/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/adapters/execconfig"
	"github.com/heddle/heddle/executor"
)

const clean = "executors:\n  io:\n    workers: 10\n    queue: fifo\n    stealing: false\n    default_timeout: 2s\n"

func assertReadsAsClean(t *testing.T, source *execconfig.Source) {
	t.Helper()
	all, err := source.Executors(execconfig.Schema{})
	require.NoError(t, err)
	assert.Len(t, all, 2)
	assert.Equal(t, 10, all["io"].Workers)
	changed, err := execconfig.ChangedKeys("io", parse(t, clean), source)
	require.NoError(t, err)
	assert.Empty(t, changed)
}

func TestUntidyFilesReadLikeACleanOne(t *testing.T) {
	wide, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+clean)))
	require.NoError(t, err)
	const json = "{\n\t\"executors\": {\"io\": {\"workers\": 10.0, \"queue\": {\"name\": \"fifo\"},\n\t\t\"stealing\": false, \"default_timeout\": \"2s\"}}\n}"
	for name, text := range map[string]string{
		"BOM":          "\ufeff" + clean,
		"CRLF":         strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":       string(wide),
		"upper case":   strings.ToUpper(clean),
		"quoted":       strings.NewReplacer("10", `" 10 "`, "false", "'no'").Replace(clean),
		"leading zero": strings.Replace(clean, "10", "010", 1),
		"empty values": clean + "    policy:\n    when_full: ''\n    queue_capacity: ~\n    wait_strategy: {name: }\n    keys:\n  default:\n",
		"markers":      "---\n" + clean + "...\n---\n",
		"JSON":         json,
		"JSON, BOM":    "\ufeff" + strings.ReplaceAll(json, "\n", "\r\n"),
		"larger file":  "workers: 3\nexecutor: {a: b}\nio: {path: /tmp}\nhttp: {port: 80, port: 81}\n" + clean,
		"merged":       "default: &base {Workers: 3, queue: fifo}\nexecutors:\n  io: {<<: [*base, {queue: lifo, stealing: off}], workers: 10, default_timeout: 2s}\n",
	} {
		t.Run(name, func(t *testing.T) { assertReadsAsClean(t, parse(t, text)) })
	}
}

func TestEveryEscapeOfJSONIsRead(t *testing.T) {
	const text = `{"executors": {"default": {"keys": {"a\/b \ud83d\ude00 \\/\"\b\u2028\u007f": {"running": 7}}}}}`
	for _, mark := range []string{"", "\ufeff"} {
		running, _ := mustRead(t, mark+text)["default"].KeyLimit("a/b \U0001f600 \\/\"\b\u2028\x7f")
		assert.Equal(t, 7, running)
	}
}

func TestEveryKeyIsOptional(t *testing.T) {
	for _, text := range []string{"", "# nothing\n", "{}", "executors:\n", "http: {port: 80}\nworkers: 3\n", withKeys("")} {
		assert.Equal(t, executor.Config{Name: "default"}, mustRead(t, text)["default"], text)
	}
}

func TestFromKoanf(t *testing.T) {
	k := koanf.New(".")
	require.NoError(t, k.Set("app.Executors.IO", map[string]any{"workers": 10.0, "queue": "fifo", "stealing": false, "default_timeout": 2 * time.Second, "policy": nil}))
	source, err := execconfig.FromKoanf("mine", k.Cut("app"))
	require.NoError(t, err)
	assertReadsAsClean(t, source)

	require.NoError(t, k.Set("app.Executors.IO.default_timeout", 1e6))
	source, err = execconfig.FromKoanf("mine", k.Cut("app"))
	require.NoError(t, err)
	_, err = source.Executors(execconfig.Schema{})
	assert.ErrorContains(t, err, `execconfig: mine: executors.io.default_timeout: is "1000000"`)
}

func TestVariablesGoOverTheFileAndTheFileOverTheCode(t *testing.T) {
	t.Setenv("HEDDLE_SLOW_IO_WORKERS", "7")
	t.Setenv("heddle_slow_io_queue", "LIFO")
	t.Setenv("HEDDLE_SLOW_IO_WHEN_FULL", "")
	t.Setenv("HEDDLE_SLOW_IO_KEY_LIMIT_RUNNING", "3")
	t.Setenv("HEDDLE_SLOW_QUEUE_STEP", "5s")
	all, err := read("executors:\n  SLOW-IO: {workers: 2, when_full: reject, queue: {name: aging, step: 1s}}\n  slow: {queue: aging}\n", execconfig.Schema{
		Executors: []executor.Config{{Name: "slow"}, {Name: "Slow-IO", Workers: 1, WhenFull: executor.CallerRuns, QueueCapacity: 9, KeyLimit: func(string) (int, int) { return 1, 6 }}},
	})
	require.NoError(t, err)
	config := all["Slow-IO"]
	running, queued := config.KeyLimit("any")
	assert.Equal(t, []int{7, 9, 3, 6}, []int{config.Workers, config.QueueCapacity, running, queued})
	assert.Equal(t, executor.Reject, config.WhenFull)
	assert.Equal(t, "lifo", fmt.Sprint(config.Queue()))
	assert.Equal(t, "aging(5s)", fmt.Sprint(all["slow"].Queue()))
}

func TestVariablesAreAsStrictAsTheFile(t *testing.T) {
	for name, want := range map[string]string{
		"HEDDLE_DEFAULT_WORKERS":              `executors.default.workers: is "x"`,
		"HEDDLE_DEFAULT_POLICY":               `executors.default.policy: unknown plugin "x"`,
		"HEDDLE_DEFAULT_WROKERS":              "unknown variable; the choices are HEDDLE_DEFAULT_DEFAULT_TIMEOUT, ",
		"HEDDLE_DEFALT_WORKERS":               "unknown executor in HEDDLE_<EXECUTOR>_<KEY>; the choices are default, a-b, a_b",
		"HEDDLE_DEFALT_RATE_LIMIT_PER_SECOND": "unknown executor",
		"HEDDLE_WORKERS":                      "unknown executor",
		"HEDDLE_A_B_QUEUE":                    "executors.a_b.queue: the variable could also mean executors.a-b.queue",
		"HEDDLE_NATS_WORKERS":                 "",
		"HEDDLE_CONFIG":                       "",
		"HEDDLE_DEFAULT_PORT_80_TCP_ADDR":     "",
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, "x")
			_, err := read("executors: {a-b: , a_b: }", execconfig.Schema{Sections: []string{"nats"}})
			if want == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, "execconfig: "+name+": "+want)
			}
		})
	}
}

func TestNoPartOfAFileCountsAsComplete(t *testing.T) {
	const text = "# ours\n" + clean + "  default:\n    queue:\n      name: aging\n      step: 15ms\n"
	whole := parse(t, text)
	for end := range len(text) {
		if part, err := execconfig.Parse("app.yaml", []byte(text[:end])); err == nil {
			require.ErrorContains(t, execconfig.CheckComplete(part, whole), "half-written", text[:end])
		}
	}
	for _, edited := range []string{
		text,
		text + "    workers: 2\n",
		strings.Replace(text, "    workers: 10\n", "", 1),
		clean + "    when_full: reject\n",
		clean + "...\n",
		`{"executors": {}}`,
	} {
		assert.NoError(t, execconfig.CheckComplete(parse(t, edited), whole), edited)
	}
}

func TestChanges(t *testing.T) {
	before := withKeys("workers: 2, queue: {name: aging, step: 1s}, policy: round_robin, keys: {a: {running: 2}}")
	after := withKeys("queue: {name: aging, step: 2s}, policy: {name: Round_Robin}, keys: {a: {running: '2'}}, stealing: no")
	assert.Equal(t, []string{"workers", "queue", "stealing"}, changedKeys(t, "default", before, after))
	assert.Equal(t, []string{"nats.a", "nats.c", "nats.d"},
		execconfig.SectionChanges(parse(t, "\nnats: {B: [1], c: {x: 2}, d: 1}"), "nats", parse(t, "nats: {a: 1, b: [1], c: {x: 1}}")))
}
