package retry

import (
	"errors"
	"time"

	"github.com/cenkalti/backoff/v7"
)

// Permanent marks err as one that no further attempt can mend. The result has
// the text of err and matches it, and may be wrapped. Permanent(nil) is nil.
func Permanent(err error) error { return backoff.Permanent(err) }

// IsPermanent reports whether err is or wraps a [Permanent] error. A retry
// policy of your own should ask.
func IsPermanent(err error) bool { return errors.Is(err, backoff.ErrPermanent) }

// After marks err with the delay before the next attempt, such as a server's
// Retry-After. A [Policy] uses it as it is, without jitter or MaxDelay, and
// still counts the attempt. A delay of zero or less means at once. The result
// has the text of err and matches it, and may be wrapped. After(d, nil) is nil.
func After(delay time.Duration, err error) error {
	if err == nil {
		return nil
	}
	return &delayedError{err, delay}
}

// delayedError keeps the text of its cause, which backoff.RetryAfter would not.
type delayedError struct {
	cause error
	delay time.Duration
}

func (e *delayedError) Error() string { return e.cause.Error() }
func (e *delayedError) Unwrap() error { return e.cause }
