package result

import (
	"errors"
	"fmt"
)

var (
	// ErrRejected matches every refusal. The error also matches the reason.
	ErrRejected = errors.New("heddle: task rejected")
	// ErrQueueFull is the reason when there was no room for the task.
	ErrQueueFull = errors.New("queue is full")
	// ErrShutdown is the reason when the executor is shutting down, and the
	// cause of the cancellation of tasks that a shutdown cuts off.
	ErrShutdown = errors.New("executor is shut down")
	// ErrLate marks a function that returned nil after its context had ended.
	// The work is done, and the future has its value.
	ErrLate = errors.New("heddle: task finished late")
	// ErrDeadlock ends a wait that could never end, because the awaited task
	// needs a key that is held until this wait is over.
	ErrDeadlock = errors.New("heddle: cycle of waits through keys")
	// ErrGoexit is the Value of the PanicError of a function that called
	// runtime.Goexit.
	ErrGoexit = errors.New("runtime.Goexit was called")
)

// PanicError is the error of a function that panicked. It is returned as
// *PanicError.
type PanicError struct {
	Value any    // what was passed to panic
	Stack []byte // the stack of the goroutine at that moment
}

// Error returns the panic's value as text, without the stack.
func (e *PanicError) Error() string { return fmt.Sprintf("panic: %v", e.Value) }

// Unwrap returns the panic's value if that is an error.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}
