package execconfig_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/heddle/heddle/adapters/execconfig"
	"github.com/heddle/heddle/executor"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func parse(t *testing.T, text string) *execconfig.Source {
	t.Helper()
	source, err := execconfig.Parse("app.yaml", []byte(text))
	require.NoError(t, err)
	return source
}

func read(text string, schema execconfig.Schema) (map[string]executor.Config, error) {
	source, err := execconfig.Parse("app.yaml", []byte(text))
	if err != nil {
		return nil, err
	}
	return source.Executors(schema)
}

func mustRead(t *testing.T, text string) map[string]executor.Config {
	t.Helper()
	all, err := read(text, execconfig.Schema{})
	require.NoError(t, err)
	return all
}

func changedKeys(t *testing.T, name, before, after string) []string {
	t.Helper()
	keys, err := execconfig.ChangedKeys(name, parse(t, before), parse(t, after))
	require.NoError(t, err)
	return keys
}

// withKeys is a file that gives the default executor some keys.
func withKeys(keys string) string { return "executors:\n  default: {" + keys + "}\n" }
