package executor

import (
	"errors"
	"hash/maphash"
	"math/rand/v2"

	"github.com/heddle/heddle/internal/task"
)

// A program has few sets of options, and a spec is larger than a task. So the
// executor remembers the ones that it has seen lately. All submitters read that
// table, so one that is crowded is seldom written.
const (
	specBits   = 7
	specCount  = 1 << specBits
	specProbes = 4
	evictEvery = 64
)

var errDedicatedWaits = errors.New("heddle: Dedicated cannot be combined with WithKey or WithRetry")

// specOf returns the spec for opts. With an error, it has the options before
// the bad one.
func (e *Executor) specOf(opts []Option) (spec *task.Spec, err error) {
	if spec = e.plain; len(opts) > 0 {
		spec, err = e.resolve(opts)
	}
	return
}

func (e *Executor) resolve(opts []Option) (*task.Spec, error) {
	if key := task.SoleKey(opts); key != "" {
		return e.withKey(e.plain, key), nil
	}
	options := task.Options{Timeout: e.config.DefaultTimeout}
	err := options.Apply(opts)
	if options.Dedicated && (options.Key != "" || options.Retry != nil) {
		err = errDedicatedWaits
	}
	return e.specFor(&options), err
}

func (e *Executor) specFor(o *task.Options) *task.Spec {
	return e.withKey(e.keylessSpec(o), o.Key)
}

func (e *Executor) withKey(spec *task.Spec, key string) *task.Spec {
	if key == "" {
		return spec
	}
	return spec.WithKey(key, uint32(maphash.String(e.seed, key))) //nolint:gosec // Any bits of a hash will do.
}

func (e *Executor) keylessSpec(o *task.Options) *task.Spec {
	if !o.Reusable() {
		return e.host.NewSpec(o)
	}
	home := e.homeOf(o)
	for probe := range uint64(specProbes) {
		slot := &e.specs[(home+probe)%specCount]
		spec := slot.Load()
		if spec == nil {
			spec = e.host.NewSpec(o)
			slot.CompareAndSwap(nil, spec)
		}
		if spec.Same(o) {
			return spec
		}
	}
	spec := e.host.NewSpec(o)
	if draw := rand.Uint64N(specProbes * evictEvery); draw < specProbes { //nolint:gosec // Any slot will do.
		e.specs[(home+draw)%specCount].Store(spec)
	}
	return spec
}

// homeOf returns the first slot in which the spec of o may be.
func (e *Executor) homeOf(o *task.Options) uint64 {
	hash := uintptr(o.Timeout) + uintptr(o.Affinity)<<8 + uintptr(o.Flags)<<16 + uintptr(o.Priority-Lowest) //nolint:gosec // Only a hash.
	if o.Name != "" {
		hash += uintptr(maphash.String(e.seed, o.Name))
	}
	return spread(hash, specBits)
}

// specify gives t its spec and, if it needs one, a History whose clock starts now.
func (e *Executor) specify(t *task.Task, spec *task.Spec) {
	t.Spec = spec
	if spec.Timed || t.History() != nil {
		t.KeepHistory(1).Submitted.Store(e.now())
	}
}
