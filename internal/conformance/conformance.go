// Package conformance runs the checks of the kits for plugin authors.
package conformance

import (
	"errors"
	"fmt"
	"runtime/debug"
	"time"
)

// Patience is how long a check may take. Each needs some milliseconds.
const Patience = 30 * time.Second

// Check is one rule that a plugin must keep.
type Check struct {
	Rule string
	Run  func() error
}

// Run returns the failures of checks, each under the name of the kit and its
// rule. A panic or a hang in the plugin is a failure.
func Run(kit string, checks ...Check) error {
	var errs []error
	for _, check := range checks {
		var err error
		select {
		case err = <-Go(check.Run):
		case <-time.After(Patience):
			// The plugin is still in use, so it cannot be checked further.
			err = fmt.Errorf("%s: %s: no answer in %v; a plugin must not block", kit, check.Rule, Patience)
			return errors.Join(append(errs, err)...)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %s: %w", kit, check.Rule, err))
		}
	}
	return errors.Join(errs...)
}

// Go calls fn on a new goroutine, and delivers its error or its panic.
func Go(fn func() error) <-chan error {
	outcome := make(chan error, 1)
	go func() {
		err := errors.New("the plugin called runtime.Goexit")
		defer func() {
			if value := recover(); value != nil {
				err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
			}
			outcome <- err
		}()
		err = fn()
	}()
	return outcome
}

// Concurrently calls fn on several goroutines, and returns one of the failures.
func Concurrently(fn func() error) (err error) {
	for _, outcome := range []<-chan error{Go(fn), Go(fn), Go(fn), Go(fn)} {
		if failure := <-outcome; err == nil {
			err = failure
		}
	}
	return err
}
