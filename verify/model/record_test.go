package model_test

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/scope"
)

// ending is how somebody saw a task end.
type ending struct {
	status result.Status
	err    error
}

// record is the ledger's entry for one submission, or one call in a loop or join.
type record struct {
	job
	id      int
	via     string // the op that made it
	pool    *pool
	from    *record // the submitter, or nil for a client
	group   *group
	value   any       // what the submitter's context holds
	fragile bool      // the program gives it a reason to be cancelled
	earlier []*record // the futures that its submitter had

	// Under world.mu.
	began, answered int // the ticks of the submission
	answeredAt      time.Time
	refusal         error // as Post or Enqueue returned it
	future          future
	shared          bool // other goroutines may be waiting with its context
	cancelled       bool
	attempts        int
	running         bool
	ctx             context.Context // of the last attempt
	exit            string          // how that ended
	late            bool            // its context had ended by then
	seen            []ending        // by the observer
	done            []error         // by OnDone
}

// group is a scope, a loop or a join.
type group struct {
	scope   *scope.Scope
	limited bool
	members []*record
	tasks   map[taskID]bool // those that have made calls of a loop or join
	closed  bool
}

type taskID struct {
	pool *pool
	id   uint64
}

func (r *record) String() string {
	if r == nil {
		return "a client"
	}
	return fmt.Sprintf("%s #%d", r.via, r.id)
}

// fault is the error or panic of a record's own making.
type fault struct{ record *record }

func (f fault) Error() string { return "the fault of " + f.record.String() }

func (r *record) isCall() bool   { return r.via == "loop" || r.via == "join" }
func (r *record) isPosted() bool { return r.via == "post" || r.via == "burst" || r.via == "promise" }

// owner returns the record whose task a call may be part of.
func (r *record) owner() *record {
	if !r.isCall() {
		return r
	}
	if r.from == nil {
		return r.group.members[0]
	}
	return r.from.owner()
}

// isMortal reports whether r may end by cancellation or time.
func (r *record) isMortal() bool {
	inherits := r.from != nil && !r.isPosted() && !r.Detached
	return r.fragile || r.pool.cleared || r.pool.aborted || inherits && (r.from.isMortal() || r.pool.world.traits[exits])
}

// goesStraightIn is true if only room stands between r and a queue.
func (r *record) goesStraightIn() bool {
	return r.Key == "" && !r.Dedicated && !r.isCall() && (r.group == nil || !r.group.limited)
}

// isQueued is true only if r is certain to be in a queue.
func (r *record) isQueued() bool {
	return r.answered > 0 && r.refusal == nil && r.attempts == 0 && r.goesStraightIn() && r.group == nil && !r.isMortal()
}

// Delay implements executor.RetryPolicy.
func (r *record) Delay(attempt int, _ error) (time.Duration, bool) {
	return millis(attempt - 1), attempt <= r.Retries
}

// options returns none for a plain job, so that it takes the fast paths.
func (r *record) options() (opts []executor.Option) {
	add := func(wanted bool, opt executor.Option) {
		if wanted {
			opts = append(opts, opt)
		}
	}
	add(r.pool.Watched, executor.WithName(strconv.Itoa(r.id)))
	add(r.Key != "", executor.WithKey(r.Key))
	add(r.Priority != 0, executor.WithPriority(r.Priority))
	add(r.Pin > 0, executor.WithAffinity(r.Pin))
	add(r.Timeout > 0, executor.WithTimeout(millis(r.Timeout)))
	add(r.Deadline > 0, executor.WithDeadline(time.Now().Add(millis(r.Deadline-1))))
	add(r.Retries > 0, executor.WithRetry(r))
	add(r.Detached, executor.Detached())
	add(r.Dedicated, executor.Dedicated())
	add(r.AfterStop, executor.AllowAfterStop())
	add(r.OnDone, executor.OnDone(func(err error) { r.pool.world.locked(func() { r.done = append(r.done, err) }) }))
	if r.CancelAt > 0 {
		ctx, cancel := context.WithCancel(context.Background())
		time.AfterFunc(millis(r.CancelAt-1), func() {
			cancel()
			r.pool.world.locked(func() { r.cancelled = true })
		})
		opts = append(opts, executor.WithCancellation(ctx))
	}
	return opts
}
