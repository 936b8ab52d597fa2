package result_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/result"
)

func TestEachStatusHasANameAndAnOutcome(t *testing.T) {
	for status, want := range map[result.Status]string{
		result.Created:   "created none false",
		result.Queued:    "queued none false",
		result.Running:   "running none false",
		result.Completed: "completed success true",
		result.Failed:    "failed failure true",
		result.Cancelled: "cancelled cancelled true",
		result.TimedOut:  "timed_out timeout true",
		result.Rejected:  "rejected rejected true",
		99:               "Status(99) none false",
	} {
		assert.Equal(t, want, fmt.Sprint(status, status.Outcome(), status.Final()))
	}
	assert.Equal(t, "Outcome(99)", result.Outcome(99).String())
}

func TestPanicErrorUnwrapsOnlyAnError(t *testing.T) {
	assert.Same(t, errBoom, errors.Unwrap(&result.PanicError{Value: errBoom}))
	text := &result.PanicError{Value: "boom", Stack: []byte("goroutine 1")}
	require.EqualError(t, text, "panic: boom")
	assert.NoError(t, errors.Unwrap(text))
}
