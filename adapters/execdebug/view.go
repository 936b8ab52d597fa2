package execdebug

import "time"

// These types are the JSON, which is all that the page draws from.
// docs/debug.md describes it.

type pageView struct {
	Time           time.Time      `json:"time"`
	StallThreshold float64        `json:"stall_threshold_seconds"`
	HistoryLength  float64        `json:"history_seconds"`
	Executors      []executorView `json:"executors"`
}

type executorView struct {
	Name     string        `json:"name"`
	State    string        `json:"state"`
	Config   configView    `json:"config"`
	Totals   totalsView    `json:"totals"`
	History  []sampleView  `json:"history"`
	Workers  []workerView  `json:"workers"`
	Oldest   []taskView    `json:"oldest_tasks"`
	Failures []failureView `json:"failures"`
	Jobs     []jobView     `json:"jobs"`
}

type configView struct {
	Policy         string  `json:"policy"`
	Queue          string  `json:"queue"`
	Wait           string  `json:"wait"`
	Workers        int     `json:"workers"`
	QueueCapacity  int     `json:"queue_capacity"` // -1: unbounded
	WhenFull       string  `json:"when_full"`
	Stealing       bool    `json:"stealing"`
	RateLimited    bool    `json:"rate_limited"`
	DefaultTimeout float64 `json:"default_timeout_seconds"`
}

type totalsView struct {
	BusyWorkers int    `json:"busy_workers"`
	Pending     int    `json:"pending"`
	Active      int    `json:"active"`
	Stalled     int    `json:"stalled"`
	Blocked     int    `json:"blocked"`
	Keys        int    `json:"keys"`
	Submitted   uint64 `json:"submitted"`
	Completed   uint64 `json:"completed"`
	Failed      uint64 `json:"failed"`
	Cancelled   uint64 `json:"cancelled"`
	TimedOut    uint64 `json:"timed_out"`
	Rejected    uint64 `json:"rejected"`
	Retries     uint64 `json:"retries"`
	Steals      uint64 `json:"steals"`
}

type sampleView struct {
	Time    time.Time `json:"time"`
	Ended   float64   `json:"ended_per_second"`
	Failed  float64   `json:"failed_per_second"`
	Pending int       `json:"pending"`
	Running int       `json:"running"`
	Wait    *waitView `json:"wait_seconds,omitempty"`
}

type waitView struct {
	P50 float64 `json:"p50"`
	P90 float64 `json:"p90"`
	P99 float64 `json:"p99"`
}

type workerView struct {
	ID        int       `json:"id"`
	Queued    int       `json:"queued"`
	Completed uint64    `json:"completed"`
	Task      *taskView `json:"task,omitempty"`
}

type taskView struct {
	ID       uint64  `json:"id,omitempty"`
	Name     string  `json:"name"`
	Key      string  `json:"key,omitempty"`
	Worker   int     `json:"worker,omitempty"`
	Attempt  int     `json:"attempt,omitempty"`
	Age      float64 `json:"age_seconds"`
	Retrying bool    `json:"retrying,omitempty"`
	Stalled  bool    `json:"stalled,omitempty"`

	age time.Duration
}

type failureView struct {
	Time    time.Time `json:"time"`
	Count   uint64    `json:"count"`
	Task    string    `json:"task"`
	Key     string    `json:"key,omitempty"`
	Status  string    `json:"status"`
	Retried bool      `json:"retried,omitempty"`
	Error   string    `json:"error"`
	Stack   string    `json:"stack,omitempty"`
}

type jobView struct {
	Name      string    `json:"name"`
	Schedule  string    `json:"schedule"`
	Next      time.Time `json:"next,omitzero"`
	LastRun   time.Time `json:"last_run,omitzero"`
	Active    int       `json:"active"`
	Runs      uint64    `json:"runs"`
	Skips     uint64    `json:"skips"`
	Failures  uint64    `json:"failures"`
	Refusals  uint64    `json:"refusals"`
	LastError string    `json:"last_error,omitempty"`
}
