// Package mutate_test breaks each guarantee with small edits to the source, and
// checks that the tests named for that guarantee fail.
package mutate_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var (
	enabled = flag.Bool("mutate.run", false, "build and test each mutant")
	timeout = flag.Duration("mutate.timeout", 20*time.Second, "how long the tests of one guarantee may take")
)

const root = "../.."

// edit replaces the one occurrence of from in file.
type edit struct{ name, file, from, to string }

func (e edit) apply(t *testing.T) string {
	t.Helper()
	source, err := os.ReadFile(filepath.Join(root, e.file))
	require.NoError(t, err)
	require.Equal(t, 1, strings.Count(string(source), e.from), "occurrences of %q in %s; update the edit", e.from, e.file)
	require.NotEqual(t, e.from, e.to)
	return strings.Replace(string(source), e.from, e.to, 1)
}

// overlay returns the flag that has the go command see the edited file.
func (e edit) overlay(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	edited, index := filepath.Join(dir, "edited.go"), filepath.Join(dir, "overlay.json")
	replacements, err := json.Marshal(map[string]map[string]string{"Replace": {e.file: edited}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(edited, []byte(e.apply(t)), 0o600))
	require.NoError(t, os.WriteFile(index, replacements, 0o600))
	return "-overlay=" + index
}

// build compiles the executor's tests. It is a step of its own, so that a mutant
// that does not compile cannot pass for one that was caught.
func build(t *testing.T, flags ...string) (binary string) {
	t.Helper()
	binary = filepath.Join(t.TempDir(), "executor.test")
	// Most of the time goes to building, so optimisation and debug data are off.
	args := append([]string{"test", "-c", "-o", binary, "-vet=off", "-gcflags=./...=-N -l -dwarf=false", "-ldflags=-s -w"}, flags...)
	output, err := run(t, "go", append(args, "./executor")...)
	require.NoError(t, err, "the build failed:\n%s", output)
	return binary
}

func runTests(t *testing.T, binary, guarantee string) (output string, err error) {
	t.Helper()
	return run(t, binary, "-test.run=^TestGuarantee"+guarantee, "-test.v", "-test.failfast", "-test.timeout="+timeout.String())
}

func run(t *testing.T, program string, args ...string) (output string, err error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...) //nolint:gosec // The go command, or what it built.
	cmd.Dir = root
	bytes, err := cmd.CombinedOutput()
	return string(bytes), err
}

var testStart = regexp.MustCompile(`(?m)^=== RUN +(\w+)$`)

// catcher names the test that failed. With -failfast it is the last to start.
func catcher(t *testing.T, output string) string {
	t.Helper()
	started := testStart.FindAllStringSubmatch(output, -1)
	require.NotEmpty(t, started, "no test ran:\n%s", output)
	name := started[len(started)-1][1]
	if strings.Contains(output, "panic: test timed out") {
		return name + ", which timed out"
	}
	return name
}

func eachGuarantee(t *testing.T, test func(t *testing.T, number string, edits []edit)) {
	t.Helper()
	for n := 1; n <= 12; n++ {
		number := fmt.Sprintf("%02d", n)
		t.Run(number, func(t *testing.T) { test(t, number, edits[n]) })
	}
}

func TestEachEditMatchesTheSourceOnce(t *testing.T) {
	eachGuarantee(t, func(t *testing.T, _ string, edits []edit) {
		require.NotEmpty(t, edits)
		for _, e := range edits {
			t.Run(e.name, func(t *testing.T) { e.apply(t) })
		}
	})
}

func TestEachEditIsCaught(t *testing.T) {
	if !*enabled {
		t.Skip("it takes minutes; run make mutate")
	}
	intact := build(t)
	eachGuarantee(t, func(t *testing.T, number string, edits []edit) {
		output, err := runTests(t, intact, number)
		require.NoError(t, err, "the tests fail with no edit:\n%s", output)
		for _, e := range edits {
			t.Run(e.name, func(t *testing.T) {
				output, err := runTests(t, build(t, e.overlay(t)), number)
				require.Error(t, err, "the mutant survived")
				t.Log("caught by", catcher(t, output))
			})
		}
	})
}
