package task

import (
	"context"
	"time"
)

// Options converts to executor.Options, which documents the fields.
type Options struct {
	Name, Key                           string
	Timeout                             time.Duration
	Deadline                            time.Time
	Cancellation                        context.Context
	OnDone                              func(error)
	Retry                               RetryPolicy
	Affinity                            int
	Flags                               uint32
	Priority                            Priority
	WhenFull                            FullAction
	HasTimeout, HasWhenFull             bool
	Detached, Dedicated, AllowAfterStop bool
	NewTrace                            bool
}

// Spec is an executor and a set of options. It never changes, so tasks share it.
type Spec struct {
	Host *Host
	// Options is shared by specs that differ only in Key, which hides its own.
	*Options
	Key     string
	KeyHash uint32
	// Ordinary: in a queue, nothing but a key or an affinity sets it apart.
	Ordinary bool
	// Plain: it is ordinary, has no affinity, and goes to a queue.
	Plain bool
	// Timed: each task needs a History.
	Timed bool
	// Simple: it is plain, and nothing more is done for it than for a task with
	// no options.
	Simple bool
	// Limits is the Limited flag, if the options call for it.
	Limits State
}

// NewSpec returns the spec of tasks on h with these options, but for their key.
func (h *Host) NewSpec(o *Options) *Spec {
	both := &struct {
		Spec
		own Options
	}{own: *o}
	s := &both.Spec
	s.Host, s.Options, both.own.Key = h, &both.own, ""
	if o.Timeout > 0 || !o.Deadline.IsZero() || o.Cancellation != nil {
		s.Limits = Limited
	}
	s.Ordinary = o.Priority == Normal && o.Flags == 0 && o.Deadline.IsZero()
	s.Plain = s.Ordinary && o.Affinity == 0 && !o.Dedicated
	s.Timed = h.TimesAll || o.Timeout > 0 || o.Retry != nil || o.Dedicated
	s.Simple = s.Plain && !s.Timed && s.Limits == 0 && o.OnDone == nil
	return s
}

// WithKey returns s with a key.
func (s *Spec) WithKey(key string, hash uint32) *Spec {
	return &Spec{
		Host: s.Host, Options: s.Options, Key: key, KeyHash: hash,
		Ordinary: s.Ordinary, Plain: s.Plain, Timed: s.Timed, Limits: s.Limits,
	}
}

// Resolved returns the options with the key.
func (s *Spec) Resolved() Options {
	o := *s.Options
	o.Key = s.Key
	return o
}

// Reusable reports whether o, but for its key, is likely to come again, and
// refers to nothing that must go with its task.
func (o *Options) Reusable() bool {
	return o.Deadline.IsZero() && o.Cancellation == nil && o.OnDone == nil && o.Retry == nil
}

// Same compares two reusable sets of options, but for their keys.
func (o *Options) Same(p *Options) bool {
	return o.Name == p.Name && o.Timeout == p.Timeout && o.Affinity == p.Affinity && o.Flags == p.Flags &&
		o.Priority == p.Priority && o.WhenFull == p.WhenFull && o.HasTimeout == p.HasTimeout && o.HasWhenFull == p.HasWhenFull &&
		o.Detached == p.Detached && o.Dedicated == p.Dedicated && o.AllowAfterStop == p.AllowAfterStop && o.NewTrace == p.NewTrace
}
