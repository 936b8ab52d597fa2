package execnats

import (
	"errors"
	"fmt"

	"github.com/heddle/heddle/result"
)

var (
	// ErrTooLarge marks an argument or a result that does not fit in a message.
	ErrTooLarge = errors.New("payload is too large")
	// ErrUnconfirmed marks a submission that the server never answered. The
	// task may have been stored, and then it runs. To send it again safely,
	// use [WithIdempotencyKey].
	ErrUnconfirmed = errors.New("execnats: the server did not confirm the task")
	// ErrClosed is the error of a call on a closed fleet, and of a future that
	// was pending at the close. The task of that future is not cancelled.
	ErrClosed = errors.New("execnats: the fleet is closed")

	errNilContext = errors.New("execnats: ctx is nil")
)

func refusal(reason error) error { return fmt.Errorf("%w: %w", result.ErrRejected, reason) }
