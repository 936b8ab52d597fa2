package main

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestGzipRestoresTheInput(t *testing.T) {
	if _, err := exec.LookPath("gzip"); err != nil {
		t.Skip("needs gzip")
	}
	for _, size := range []int{0, 1, blockSize, 3*blockSize + 7} {
		input := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(input[:size/2]) // it cannot fail
		var packed bytes.Buffer
		require.NoError(t, run(t.Context(), &packed, iotest.HalfReader(bytes.NewReader(input)), 1, 3))

		gunzip := exec.CommandContext(t.Context(), "gzip", "-d")
		gunzip.Stdin = &packed
		restored, err := gunzip.Output()
		require.NoError(t, err, "size %d", size)
		require.True(t, bytes.Equal(input, restored), "size %d", size)
	}
}

// endless counts what is read from it.
type endless struct{ bytes atomic.Int64 }

func (e *endless) Read(p []byte) (int, error) {
	e.bytes.Add(int64(len(p)))
	return len(p), nil
}

func TestStalledOutputStopsTheReading(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var in endless
		stalled, out := io.Pipe()
		done := make(chan error)
		go func() { done <- run(t.Context(), out, &in, 1, 2) }()
		synctest.Wait()
		require.EqualValues(t, 4*blockSize, in.bytes.Load())
		require.NoError(t, stalled.Close())
		require.ErrorIs(t, <-done, io.ErrClosedPipe)
	})
}

func TestErrors(t *testing.T) {
	truncated := io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF))
	require.ErrorIs(t, run(t.Context(), io.Discard, truncated, 6, 0), io.ErrUnexpectedEOF)
	require.ErrorContains(t, run(t.Context(), io.Discard, nil, 10, 0), "-level is 10")
	require.ErrorContains(t, run(t.Context(), io.Discard, nil, 6, -1), "Workers")
}
