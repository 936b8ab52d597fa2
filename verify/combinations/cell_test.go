package combinations_test

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/heddle/heddle/result"
)

// Every cell has one worker and room for one task, and two tasks are ahead of
// the subject. So unless the event stops it, the subject passes through every
// stage, at these fake times.
const (
	submitAt = 10 * time.Second
	admitAt  = 20 * time.Second
	startAt  = 30 * time.Second
	runTime  = 2 * time.Second
)

// moment is when the event comes.
type moment struct {
	name string
	at   time.Duration
}

var (
	before   = moment{"before admission", submitAt - 5*time.Second}
	blocked  = moment{"blocked", admitAt - 5*time.Second}
	queued   = moment{"queued", startAt - 5*time.Second}
	running  = moment{"running", startAt + runTime/2}
	finished = moment{"finished", startAt + 5*runTime}
	moments  = []moment{before, blocked, queued, running, finished}
)

// The events.
const (
	nothing    = "nothing"
	refusal    = "a full queue that rejects"
	timeout    = "timeout"
	deadline   = "deadline"
	cancel     = "cancel"
	clearQueue = "Clear"
	drain      = "draining shutdown"
	cancelAll  = "cancelling shutdown"
	cutShort   = "shutdown past its context"
)

var errOwn = errors.New("the function's own error")

// function is how the subject ends once it has run for runTime.
type function struct {
	name string
	err  error // what its failure matches, or nil
	end  func(context.Context) error
}

var functions = []function{
	{"returns", nil, func(context.Context) error { return nil }},
	{"returns ctx.Err", nil, context.Context.Err},
	{"fails", errOwn, func(context.Context) error { return errOwn }},
	{"panics", errOwn, func(context.Context) error { panic(errOwn) }},
	{"Goexit", result.ErrGoexit, func(context.Context) error { runtime.Goexit(); return nil }},
}

type cell struct {
	way      way
	function function
	event    string
	moment   moment
}

// verdict is what the guarantees say of a cell.
type verdict struct {
	status        result.Status // Created: it is never submitted
	accepted, ran bool
	late          bool
}

var interruptions = map[string]result.Status{
	timeout: result.TimedOut, deadline: result.TimedOut,
	cancel: result.Cancelled, cancelAll: result.Cancelled, cutShort: result.Cancelled,
}

func (c cell) verdict() verdict {
	interruption, interrupts := interruptions[c.event]
	isShutdown := c.event == drain || c.event == cancelAll || c.event == cutShort
	switch {
	case c.way.name == "periodic" && c.moment == before && (isShutdown || c.event == deadline || c.event == cancel):
		return verdict{status: result.Created}
	case c.event == refusal, isShutdown && c.moment.at < admitAt:
		return verdict{status: result.Rejected}
	case c.event == clearQueue && c.moment == queued:
		return verdict{status: result.Cancelled, accepted: true}
	case interrupts && c.event != timeout && c.moment.at < startAt:
		return verdict{status: interruption, accepted: c.moment == queued}
	case c.function.err != nil:
		return verdict{status: result.Failed, accepted: true, ran: true}
	case interrupts && c.moment == running:
		return verdict{status: interruption, accepted: true, ran: true, late: c.function.name == "returns"}
	}
	return verdict{status: result.Completed, accepted: true, ran: true}
}

// isTie is true where the event both cancels a blocked run and ends its job,
// which withdraws the run. Either may come first, and all must agree on which.
func (c cell) isTie() bool {
	return c.way.name == "periodic" && c.moment == blocked && (c.event == cancel || c.event == cancelAll)
}

// isLogged reports whether the ending is news that deserves a line.
func (v verdict) isLogged(posted bool) bool {
	switch v.status {
	case result.Rejected, result.Failed:
		return true
	case result.TimedOut: // Post returns the error of a task that it does not accept
		return !v.late && (v.accepted || !posted)
	case result.Cancelled:
		return posted && v.accepted && !v.ran
	default:
		return false
	}
}
