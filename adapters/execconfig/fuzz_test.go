package execconfig_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/adapters/execconfig"
	"github.com/heddle/heddle/executor"
)

// FuzzDecode checks that any text is either refused, with the file's name, or
// gives settings that an executor accepts and that read the same twice.
func FuzzDecode(f *testing.F) {
	sample, err := os.ReadFile("testdata/heddle.yaml")
	require.NoError(f, err)
	f.Add(string(sample))
	f.Add(`{"executors": {"a": {"queue": {"name": "aging", "step": "1h"}, "queue_capacity": "unbounded"}}}`)
	f.Add("x: &x {workers: 2}\nexecutors:\n  a: {<<: [*x], keys: {k: &k {queued: 1}, l: *k}}\n...\n")
	f.Add("broker: {peers: [a], tls: {file: b}, labels: {c: d}, share: 1e-3, copies: 2}\n")
	f.Add(`{"executors": {"default": {"keys": {"a\/\ud83d\ude00": {"running": 2}}}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		refused := func(err error) bool {
			require.True(t, err == nil || strings.HasPrefix(err.Error(), "execconfig: app.yaml"), "%v", err)
			return err != nil
		}
		source, err := execconfig.Parse("app.yaml", []byte(text))
		if refused(err) {
			return
		}
		refused(source.Section("broker", new(brokerKeys)))
		require.NoError(t, execconfig.CheckComplete(source, source))
		require.Empty(t, execconfig.SectionChanges(source, "broker", source))
		all, err := source.Executors(execconfig.Schema{})
		if refused(err) {
			return
		}
		for name, config := range all {
			require.Empty(t, changedKeys(t, name, text, text))
			_, err := executor.NewInline(config)
			require.NoError(t, err)
		}
	})
}
