package retry

import (
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Permanent marks err as one that no further attempt can mend. The result has
// the text of err and matches it, and may be wrapped. Permanent(nil) is nil.
func Permanent(err error) error { return backoff.Permanent(err) }

// IsPermanent reports whether err is or wraps a [Permanent] error. A retry
// policy of your own should ask.
func IsPermanent(err error) bool {
	_, ok := errors.AsType[*backoff.PermanentError](err)
	return ok
}

// After marks err with the delay before the next attempt, such as a server's
// Retry-After. A [Policy] uses it as it is, without jitter or MaxDelay, and
// still counts the attempt. A delay of zero or less means at once. The result
// has the text of err and matches it, and may be wrapped. After(d, nil) is nil.
func After(delay time.Duration, err error) error {
	if err == nil {
		return nil
	}
	return &delayedError{err, backoff.RetryAfterError{Duration: delay}}
}

// delayedError adds a cause to the library's error, which has none.
type delayedError struct {
	cause error
	after backoff.RetryAfterError
}

func (e *delayedError) Error() string   { return e.cause.Error() }
func (e *delayedError) Unwrap() []error { return []error{&e.after, e.cause} }
