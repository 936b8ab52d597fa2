//go:build unix

package main

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

// TestMain makes the test binary stand in for the program.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_DUPES") != "" {
		main()
		return
	}
	goleak.VerifyTestMain(m)
}

func command(t *testing.T, args ...string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), self, args...) //nolint:gosec // It is this binary.
	cmd.Env = append(os.Environ(), "RUN_DUPES=1", "GORACE=atexit_sleep_ms=0")
	return cmd
}

func dupes(t *testing.T, args ...string) (stdout, stderr string, status int) {
	var out, errs bytes.Buffer
	cmd := command(t, args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	require.NoError(t, cmd.Start())
	_ = cmd.Wait() // the status is returned
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

func tree(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, contents := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(contents), 0o600))
	}
	return dir
}

func line(contents, path string) string {
	return fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(contents)), path)
}

func TestGroupsOnGoSourceEqualSha256sum(t *testing.T) {
	if _, err := exec.LookPath("sha256sum"); err != nil {
		t.Skip("needs sha256sum")
	}
	dir, err := goSource(t.Context())
	require.NoError(t, err)
	sums, err := exec.CommandContext(t.Context(), "find", dir+"/", "-type", "f", "-exec", "sha256sum", "{}", "+").Output() //nolint:gosec // dir is Go's.
	require.NoError(t, err)
	bySum := map[string][]string{}
	for line := range strings.Lines(string(sums)) {
		bySum[line[:64]] = append(bySum[line[:64]], line)
	}
	var want []string
	for _, lines := range bySum {
		if slices.Sort(lines); len(lines) > 1 {
			want = append(want, strings.Join(lines, "")+"\n")
		}
	}
	require.NotEmpty(t, want)

	stdout, stderr, status := dupes(t)
	require.Zero(t, status, stderr)
	require.ElementsMatch(t, append(want, ""), strings.SplitAfter(stdout, "\n\n"))
}

func TestOddFiles(t *testing.T) {
	dir := tree(t, map[string]string{
		"a b": "same", "sub/new\nline": "same", "sub/\x1b[2J": "same", "other": "size", "empty": "", "sub/empty": "",
	})
	require.NoError(t, os.Symlink("a b", dir+"/link"))
	require.NoError(t, os.Symlink(".", dir+"/loop"))
	require.NoError(t, syscall.Mkfifo(dir+"/fifo", 0o600))

	stdout, stderr, status := dupes(t, dir)
	require.Zero(t, status, stderr)
	require.Equal(t, line("same", dir+"/a b")+line("same", strconv.Quote(dir+"/sub/\x1b[2J"))+line("same", strconv.Quote(dir+"/sub/new\nline"))+"\n"+
		line("", dir+"/empty")+line("", dir+"/sub/empty")+"\n", stdout)
	require.Regexp(t, `^groups: 2, spare copies: 3, spare bytes: 8\nworkers: .* failed: 0, .*\n$`, stderr)
}

// tooDeep makes a directory under dir whose path is too long to open, even for root.
func tooDeep(t *testing.T, dir string) {
	root, err := os.OpenRoot(dir)
	require.NoError(t, err)
	require.NoError(t, root.MkdirAll(strings.Repeat(strings.Repeat("d", 250)+"/", 18), 0o700))
	require.NoError(t, root.Close())
}

func TestUnreadableIsReportedAndPassedOver(t *testing.T) {
	dir := tree(t, map[string]string{"a": "same", "b": "same", "locked": "of its own size"})
	require.NoError(t, os.Chmod(dir+"/locked", 0))
	tooDeep(t, dir)

	stdout, stderr, status := dupes(t, dir)
	require.Equal(t, 1, status)
	require.Equal(t, line("same", dir+"/a")+line("same", dir+"/b")+"\n", stdout)
	require.Contains(t, stderr, "file name too long")
	if os.Geteuid() != 0 {
		require.Contains(t, stderr, "locked: permission denied")
	}
}

func TestInterruptStopsInTheMiddleOfAFile(t *testing.T) {
	dir := tree(t, map[string]string{"a": "", "b": ""})
	require.NoError(t, os.Truncate(dir+"/a", 1<<40)) // sparse, and many minutes of hashing
	require.NoError(t, os.Truncate(dir+"/b", 1<<40))
	tooDeep(t, dir) // its warning says that the scan is under way

	cmd := command(t, dir)
	pipe, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	stderr := bufio.NewReader(pipe)
	_, err = stderr.ReadString('\n')
	require.NoError(t, err)
	require.NoError(t, cmd.Process.Signal(os.Interrupt))

	rest, err := io.ReadAll(stderr)
	require.NoError(t, err)
	require.EqualError(t, cmd.Wait(), "exit status 130")
	require.Regexp(t, `^workers: .* failed: 0, .*\ndupes: interrupted\n$`, string(rest))
}

func TestConfigAndBadArguments(t *testing.T) {
	dir := tree(t, map[string]string{"good.yaml": "executors: {default: {workers: 7}}", "bad.yaml": "executors: {default: {workers: -1}}"})
	for _, c := range []struct {
		args   []string
		status int
		says   string
	}{
		{[]string{"-config", dir + "/good.yaml", dir}, 0, "workers: 7,"},
		{[]string{t.TempDir()}, 0, "groups: 0,"},
		{[]string{"-config", dir + "/bad.yaml", dir}, 1, "workers"},
		{[]string{"-config", dir + "/none.yaml", dir}, 1, "none.yaml"},
		{[]string{dir + "/none"}, 1, "no such file"},
		{[]string{dir + "/good.yaml"}, 1, "not a directory"},
		{[]string{dir, dir}, 2, "usage"},
	} {
		_, stderr, status := dupes(t, c.args...)
		require.Equal(t, c.status, status, stderr)
		require.Contains(t, stderr, c.says)
	}
}

func TestExportsATrace(t *testing.T) {
	var sawLoop atomic.Bool
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err == nil && bytes.Contains(body, []byte("parallel.For")) {
			sawLoop.Store(true)
		}
	}))
	defer collector.Close()
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.URL)
	_, stderr, status := dupes(t, tree(t, map[string]string{"a": "a"}))
	require.Zero(t, status, stderr)
	require.True(t, sawLoop.Load())
}
