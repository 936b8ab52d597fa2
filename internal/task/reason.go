package task

import (
	"context"
	"errors"
)

// reason is a context's error together with its cause.
type reason struct{ kind, cause error }

func (r *reason) Error() string {
	if errors.Is(r.cause, r.kind) {
		return r.cause.Error()
	}
	return r.kind.Error() + ": " + r.cause.Error()
}

func (r *reason) Unwrap() []error { return []error{r.kind, r.cause} }

// Reason returns nil while ctx has not ended, and then an error that matches
// both ctx.Err() and its cause.
func Reason(ctx context.Context) error {
	err := ctx.Err()
	if err == nil {
		return nil
	}
	return withCause(err, context.Cause(ctx))
}

func withCause(kind, cause error) error {
	if cause == kind { //nolint:errorlint // Identity is the question: a wrapped error has more to say.
		return kind
	}
	return &reason{kind, cause}
}

// Cause returns the cause in what Reason returned.
func Cause(err error) error {
	if r, ok := err.(*reason); ok { //nolint:errorlint // Only the outermost error counts.
		return r.cause
	}
	return err
}

// Kind strips the cause from what Reason returned. A cancellation may have a
// timeout as its cause, and is a cancellation still.
func Kind(err error) error {
	if r, ok := err.(*reason); ok { //nolint:errorlint // Only the outermost error counts.
		return r.kind
	}
	return err
}
