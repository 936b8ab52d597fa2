package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "-join" { // the test has started a worker
		main()
		return
	}
	goleak.VerifyTestMain(m)
}

func TestCountIsRightThoughAWorkerIsKilled(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	var out strings.Builder
	require.NoError(t, produce(t.Context(), &out))
	assert.Regexp(t, `^stored 60 tasks\nkilled worker .*\n(worker \d+ finished \d+ tasks\n){3}there are 216816 primes below 3000000\n$`, out.String())

	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)
}
