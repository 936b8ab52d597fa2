package execzap

import (
	"runtime"
	"sync"
	"weak"

	"github.com/heddle/heddle/result"
)

// panicSet remembers the panics that have been logged, for as long as anybody
// could still report them again.
type panicSet struct{ known sync.Map }

// add reports whether panicked is new.
func (s *panicSet) add(panicked *result.PanicError) bool {
	key := weak.Make(panicked)
	if _, known := s.known.LoadOrStore(key, struct{}{}); known {
		return false
	}
	runtime.AddCleanup(panicked, func(key weak.Pointer[result.PanicError]) { s.known.Delete(key) }, key)
	return true
}
