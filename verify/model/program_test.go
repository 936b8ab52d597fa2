package model_test

import (
	"encoding/json"
	"slices"

	"github.com/heddle/heddle/executor"
)

// program is plain data, so that a failing one can be printed, kept in testdata
// and run again. Its times are milliseconds.
type program struct {
	Pools   []settings
	Clients [][]step
	Close   string // one of closings
}

var closings = []string{"idle", "drain", "together", "abort"}

// settings describes one executor. The plugins are indexes into their lists.
type settings struct {
	Workers, Capacity   int
	WhenFull            executor.FullAction `json:",omitzero"`
	Policy, Queue, Wait int                 `json:",omitzero"`
	KeyLimit            int                 `json:",omitzero"`

	NoStealing, CancelOnShutdown, Watched, Rated, Faulty bool `json:",omitzero"`
}

// step is one thing that a client or a task does. ops says what each Op means.
type step struct {
	Op    string
	On, N int    `json:",omitzero"` // the pool, and the Op's number
	Then  string `json:",omitzero"` // one of sequels
	Jobs  []job  `json:",omitempty"`
}

// sequels are what a submitter does with a future.
var sequels = []string{"wait", "later", "leave", "cancel", "peek", "aside"}

// job is a function and its options.
type job struct {
	Key      string            `json:",omitzero"`
	Priority executor.Priority `json:",omitzero"`

	Pin, Timeout, Deadline, CancelAt, Retries     int  `json:",omitzero"`
	Detached, Dedicated, AfterStop, OnDone, Value bool `json:",omitzero"`

	Body []step `json:",omitempty"`
	End  string `json:",omitzero"`
}

// The ways in which a function ends.
const (
	returns  = ""
	fails    = "fail"
	panics   = "panic"
	exits    = "goexit"
	passesOn = "ctx.Err"
)

// GoString is how rapid prints p.
func (p program) GoString() string {
	text, err := json.Marshal(p)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

// traits names the ops and endings in p, and "pin" if a job has one. Some
// invariants hold only in their absence.
func (p program) traits() map[string]bool {
	found := map[string]bool{}
	for steps := slices.Concat(p.Clients...); len(steps) > 0; steps = steps[1:] {
		found[steps[0].Op] = true
		for _, j := range steps[0].Jobs {
			found[j.End] = true
			found["pin"] = found["pin"] || j.Pin > 0
			steps = append(steps, j.Body...)
		}
	}
	return found
}
