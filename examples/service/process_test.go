package main

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// patience only keeps a broken test from hanging.
const patience = 2 * time.Minute

// process is a running program whose output goes to a file.
type process struct {
	command *exec.Cmd
	log     string
	exited  chan struct{}
}

func start(t *testing.T, env []string, program string, args ...string) *process {
	p := &process{log: filepath.Join(t.TempDir(), "log"), exited: make(chan struct{})}
	log, err := os.Create(p.log)
	require.NoError(t, err)
	p.command = exec.CommandContext(t.Context(), program, args...) //nolint:gosec // The tests choose the programs.
	p.command.Stdout, p.command.Stderr = log, log
	// A developer's own settings must not send the test's traces elsewhere.
	p.command.Env = append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "OTEL_") || strings.HasPrefix(variable, "HEDDLE_") || strings.HasPrefix(variable, "JAEGER_")
	}), env...)
	require.NoError(t, p.command.Start())
	require.NoError(t, log.Close())
	go func() {
		defer close(p.exited)
		_ = p.command.Wait() // terminate looks at the exit code
	}()
	t.Cleanup(func() {
		if <-p.exited; t.Failed() {
			output := p.output(t)
			t.Logf("%s wrote:\n%s", filepath.Base(program), output[max(0, len(output)-8000):])
		}
	})
	return p
}

func (p *process) output(t *testing.T) []byte {
	output, err := os.ReadFile(p.log)
	require.NoError(t, err)
	return output[:bytes.LastIndexByte(output, '\n')+1]
}

// await polls, since another process can be watched in no other way.
func (p *process) await(t *testing.T, what string, happened func() bool) {
	for giveUp := time.After(patience); !happened(); {
		select {
		case <-time.After(10 * time.Millisecond):
		case <-p.exited:
			require.FailNow(t, "the process exited before "+what)
		case <-giveUp:
			require.FailNow(t, "gave up waiting for "+what)
		}
	}
}

// terminate sends SIGTERM and requires a clean exit.
func (p *process) terminate(t *testing.T) {
	require.NoError(t, p.command.Process.Signal(syscall.SIGTERM))
	select {
	case <-p.exited:
		require.Zero(t, p.command.ProcessState.ExitCode(), "exit code")
	case <-time.After(patience):
		require.FailNow(t, "the process outlived SIGTERM")
	}
}

type response struct {
	status int
	header http.Header
	body   string
}

func get(url string) (response, error) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return response{}, err
	}
	return send(request)
}

func send(request *http.Request) (response, error) {
	client := http.Client{Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true}}
	answer, err := client.Do(request)
	if err != nil {
		return response{}, err
	}
	defer func() { _ = answer.Body.Close() }()
	body, err := io.ReadAll(answer.Body)
	return response{answer.StatusCode, answer.Header, string(body)}, err
}
