package task

import (
	"context"
	"unsafe"
)

// maxBlock records are the most that the allocator serves without a header.
const maxBlock = 16

// Slab makes the records of one parent. Tasks in a row that have the
// same context and spec share an origin and come from small blocks, which costs a third
// of the time and half the memory.
//
// A block lives as long as any record in it. If its records had different
// contexts, each could keep a task of an older block alive, and so on without
// end.
type Slab struct {
	origin *origin
	block  []Task
	used   int
}

// New returns a record that runs fn, with the values of ctx.
func (s *Slab) New(ctx context.Context, spec *Spec, parent *Task, fn Func) *Task {
	ctx = valuesOf(ctx)
	if s.origin == nil || s.origin.Spec != spec || !identical(s.origin.values, ctx) {
		t := New(fn)
		t.values, t.Spec, t.parent = ctx, spec, parent
		*s = Slab{origin: t.origin}
		return t
	}
	if s.used == len(s.block) {
		s.block, s.used = make([]Task, min(maxBlock, max(3, 4*len(s.block)))), 0
	}
	t := &s.block[s.used]
	s.used++
	t.origin, t.fn = s.origin, fn
	return t
}

// identical is a == b, which would panic on an uncomparable type.
func identical(a, b context.Context) bool {
	x, y := (*[2]unsafe.Pointer)(unsafe.Pointer(&a)), (*[2]unsafe.Pointer)(unsafe.Pointer(&b)) //nolint:gosec // The words are only compared.
	return x[0] == y[0] && x[1] == y[1]
}

// Release lets go of the current block and context.
func (s *Slab) Release() { *s = Slab{} }
