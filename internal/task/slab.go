package task

import (
	"context"
	"unsafe"
)

// maxBlock records and the allocator's header fill a size class of 1 KiB.
const maxBlock = 15

// Slab hands out records from small blocks, which costs about half as much as
// one allocation each.
//
// A block lives as long as any record in it. If its records had different
// contexts, each could keep a task of an older block alive, and so on without
// end. So a block serves one context only.
type Slab struct {
	free   []Task
	last   [2]uintptr // which context; not a reference to it
	streak int
}

// New returns a record with the values of ctx, as Detach gives them.
func (s *Slab) New(ctx context.Context) *Task {
	ctx = valuesOf(ctx)
	// Comparing the contexts themselves would panic on an uncomparable type.
	identity := *(*[2]uintptr)(unsafe.Pointer(&ctx)) //nolint:gosec // The words are only compared.
	if identity != s.last {
		s.free, s.last, s.streak = nil, identity, 0
	}
	if len(s.free) == 0 {
		s.free = make([]Task, min(maxBlock, max(1, 3*s.streak)))
	}
	s.streak = min(s.streak+1, maxBlock)
	t := &s.free[0]
	if len(s.free) == 1 {
		s.free = nil
	} else {
		s.free = s.free[1:]
	}
	t.values = ctx
	return t
}

// Release lets go of the current block.
func (s *Slab) Release() { s.free = nil }
