package executor

import (
	"sync/atomic"
	"unsafe"

	"github.com/heddle/heddle/internal/task"
)

const bellBits = 8

// bell lets one goroutine wait for one task without making a channel for it.
type bell struct {
	taken atomic.Bool
	ring  chan struct{}
}

func (e *Executor) bellOf(t *task.Task) *bell {
	return &e.bells[spread(uintptr(unsafe.Pointer(t)), bellBits)] //nolint:gosec // The address is only hashed.
}

// spread hashes an address to a number of so many bits.
func spread(address uintptr, bits int) uint64 {
	return uint64(address) * 0x9e3779b97f4a7c15 >> (64 - bits)
}

// sleepOn returns when t has ended or interrupted is closed.
func (e *Executor) sleepOn(t *task.Task, interrupted <-chan struct{}) {
	b := e.bellOf(t)
	if !b.taken.CompareAndSwap(false, true) {
		receive(t.Finished(), interrupted)
		return
	}
	defer b.taken.Store(false)
	if b.ring == nil {
		b.ring = make(chan struct{}, 1)
	}
	// Whoever ends t rings if, and only if, the flag is set at that moment.
	if !t.Set(task.Belled).Ended() && !receive(b.ring, interrupted) && t.Clear(task.Belled).Ended() {
		<-b.ring
	}
}

// receive reports whether done came before interrupted.
func receive(done, interrupted <-chan struct{}) bool {
	if interrupted == nil {
		<-done
		return true
	}
	select {
	case <-done:
		return true
	case <-interrupted:
		return false
	}
}
