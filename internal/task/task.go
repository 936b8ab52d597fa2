// Package task holds the record behind a task, its context and its Future.
//
// The record knows how to be a context and how to be waited for. Every
// scheduling decision belongs to package executor, which it reaches through a
// [Host].
package task

import (
	"context"
	"sync/atomic"
	"unsafe"
)

// Task is one submission, and the context that its function receives. What
// a task costs is mostly the garbage that it leaves, so this is four words:
// whatever tasks can share is in origin, and whatever a plain one does not need
// is in [Extra].
//
// A Task with the [Node] flag runs nothing: it is the context of a group.
type Task struct {
	_     [0]atomic.Uint64
	state uint64 // atomic once the task is shared
	extra atomic.Pointer[Extra]
	fn    Func // belongs to whoever has claimed the task
	*origin
}

// origin is fixed before a task is shared.
type origin struct {
	values context.Context
	parent *Task
	*Spec
	// Body stands in for fn, if it is not nil.
	Body Body
}

// Record is a task with an origin of its own.
type Record struct {
	Task
	own origin
}

// Open readies r to run fn, or else body.
func (r *Record) Open(fn Func, body Body) *Task {
	r.origin, r.fn, r.own.Body = &r.own, fn, body
	return &r.Task
}

// New returns a task that runs fn.
func New(fn Func) *Task { return new(Record).Open(fn, nil) }

// Body is work that is more than a Func.
type Body interface {
	Run(ctx context.Context) error
	// Code returns the address of the user's function, to name it by.
	Code() uintptr
	// Drop lets go of the user's function.
	Drop()
}

// Func is the function of a task that has no value.
type Func func(context.Context) error

// Code returns f's address.
func (f Func) Code() uintptr { return codeOf(&f) }

// codeOf is reflect.ValueOf(*fn).Pointer() for a function, at a tenth of the cost.
func codeOf[F any](fn *F) uintptr {
	if closure := *(**uintptr)(unsafe.Pointer(fn)); closure != nil { //nolint:gosec // A func points to the address of its code.
		return *closure
	}
	return 0
}

// HasWork reports whether t has something to run.
func (t *Task) HasWork() bool { return t.fn != nil || t.Body != nil }

// Run calls t's function.
func (t *Task) Run(ctx context.Context) error {
	if t.fn != nil {
		return t.fn(ctx)
	}
	return t.Body.Run(ctx)
}

// Code returns the address of the user's function, or 0, until Drop is called.
func (t *Task) Code() uintptr {
	if t.Body != nil {
		return t.Body.Code()
	}
	return t.fn.Code()
}

// Drop lets go of the user's function.
func (t *Task) Drop() {
	if t.fn != nil {
		t.fn = nil
	} else if t.Body != nil {
		t.Body.Drop()
	}
}

// maxHops bounds the walk up a chain of parents in Over and Deadline.
const maxHops = 8

// Detach gives t the values of ctx and none of its cancellation.
func (t *Task) Detach(ctx context.Context) { t.values = valuesOf(ctx) }

func valuesOf(ctx context.Context) context.Context {
	if from, ok := ctx.(*Task); ok {
		return from.Values()
	}
	return ctx
}

// Inherit gives t the values and the cancellation of ctx. It returns the flags
// that t's first state must have.
func (t *Task) Inherit(ctx context.Context) State {
	if from, ok := ctx.(*Task); ok {
		t.values = from.Values()
		return t.Follow(from)
	}
	t.values = ctx
	if from := Nearest(ctx); from != nil {
		return t.Follow(from) | foreignContext
	}
	return foreignContext
}

// Follow makes t end when parent does. It returns the flags that t's first
// state must have.
func (t *Task) Follow(parent *Task) State {
	t.parent = parent
	return parent.ChildFlags()
}

// ChildFlags returns the flags that the first state of a child of t must have.
func (t *Task) ChildFlags() State {
	depth := (t.Load().depth() + 1) & depthMask
	if depth%maxHops == 0 {
		t.signal()
	}
	return depth << depthShift
}

// Parent returns the task or group whose cancellation t follows, or nil.
func (t *Task) Parent() *Task { return t.parent }

// Owner returns t or, for the context of a group, the task that made the
// group. It returns nil if there is none.
func (t *Task) Owner() *Task {
	for t != nil && t.Load().Has(Node) {
		t = t.parent
	}
	return t
}

// Of returns the task that ctx was derived from, or nil. It may have ended.
func Of(ctx context.Context) *Task { return Nearest(ctx).Owner() }

// Caller returns the running task that ctx was derived from, or nil.
func Caller(ctx context.Context) *Task {
	if t := Of(ctx); t != nil && t.Load().Status() == Running {
		return t
	}
	return nil
}

type selfKey struct{}

// Nearest returns the task or group that ctx was derived from, or nil.
func Nearest(ctx context.Context) *Task {
	if t, ok := ctx.(*Task); ok {
		return t
	}
	t, _ := ctx.Value(selfKey{}).(*Task)
	return t
}
