package task

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReasonHasTheContextsErrorAndItsCause(t *testing.T) {
	require.NoError(t, Reason(t.Context()))
	for cause, text := range map[error]string{
		context.Canceled:         "context canceled",
		context.DeadlineExceeded: "context canceled: context deadline exceeded",
		ErrReturned:              ErrReturned.Error(),
	} {
		ctx, cancel := context.WithCancelCause(t.Context())
		cancel(cause)
		err := Reason(ctx)
		require.EqualError(t, err, text)
		require.ErrorIs(t, err, context.Canceled)
		require.ErrorIs(t, err, cause)
		assert.Equal(t, []error{context.Canceled, cause}, []error{Kind(err), Cause(err)})
	}
}
