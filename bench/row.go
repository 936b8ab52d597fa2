package main

import (
	"context"
	"time"
)

// A row is one workload, and those who compete at it.
type row struct {
	name string
	// unit is what one operation is, and ops how many a trial has at scale 1.
	unit       string
	ops        int
	target     target
	contenders []contender
}

// A side says whom a contender stands for.
type side int

const (
	ours    side = iota // what the row is about; each row has one
	library             // another library
	plain               // the standard library alone
	part                // a part of the cost, shown for reference
)

// A contender is one way to do a row's work. Those of one name are the
// settings of one library, of which only the fastest is reported.
type contender struct {
	name, setting string
	side          side
	run           func(*trial)
}

// An entry is a contender that still lacks its workload. Its value adapts it
// to the workloads that take a T.
type entry[T any] struct {
	name, setting string
	side          side
	value         T
}

// enter gives each entry the same workload, which also checks the work, so
// that no contender is its own judge.
func enter[T any](workload func(*trial, T), entries ...entry[T]) []contender {
	contenders := make([]contender, len(entries))
	for i, e := range entries {
		contenders[i] = contender{e.name, e.setting, e.side, func(t *trial) { workload(t, e.value) }}
	}
	return contenders
}

// The names that targets and suites refer to.
const (
	heddleName     = "Heddle"
	serialName     = "serial"
	channelName    = "channel pool"
	goroutinesName = "goroutine per task"
)

// A contextKind makes the context that a trial submits with.
type contextKind struct {
	name string
	open func() (context.Context, context.CancelFunc)
}

func contextKinds() []contextKind {
	return []contextKind{
		{"background", func() (context.Context, context.CancelFunc) { return context.Background(), func() {} }},
		{"request", requestContext},
	}
}

type requestKey int

// requestContext is like a handler's: cancellable, beneath a few values.
func requestContext() (context.Context, context.CancelFunc) {
	root, cancel := context.WithCancel(context.Background())
	ctx := context.WithValue(root, requestKey(1), "request")
	ctx = context.WithValue(ctx, requestKey(2), "tenant")
	return context.WithValue(ctx, requestKey(3), time.Now()), cancel
}
