// Package execdebug shows what executors are doing: on a web page, as JSON, in
// a log line for each task that stalls, and in the labels of profiles.
//
// A [Monitor] is both the observer that gathers this and the http.Handler that
// serves it. The page is read-only and loads nothing from elsewhere. It shows
// names, keys, errors and stacks, so mount it where you would mount pprof.
package execdebug

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"github.com/heddle/heddle/executor"
)

// Monitor observes executors and serves their page. Put it in each one's
// Config.Observers, pass each to [Monitor.Watch], and mount it at any path.
// It holds no goroutine, and needs no closing. Make one with [New].
type Monitor struct {
	settings settings
	// records maps an executor's name, which is all that an observer is told,
	// to its *record.
	records sync.Map

	mu sync.Mutex // orders Watch with the removal of records
}

// New returns a monitor, or an error that names each bad option.
func New(opts ...Option) (*Monitor, error) {
	m := &Monitor{settings: settings{stallThreshold: defaultStallThreshold, log: slog.Warn}}
	if err := m.settings.apply(opts); err != nil {
		return nil, err
	}
	return m, nil
}

// Watch puts ex on the page, until it has shut down and drained. ex must have m
// among its observers, and a name that no other open executor of m has.
func (m *Monitor) Watch(ex *executor.Executor) error {
	if ex == nil || ex.Context() == nil {
		return errors.New("execdebug: Watch: the executor is nil or was not made by executor.New")
	}
	if !slices.Contains(ex.Config().Observers, executor.Observer(m)) {
		return fmt.Errorf("execdebug: Watch: executor %q does not report to this monitor; add the monitor to its Config.Observers", ex.Name())
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sweep()
	r := m.recordOf(ex.Name())
	switch earlier := r.subject.Load(); {
	case earlier == nil || earlier.ex != ex && earlier.isClosed():
		r.subject.Store(&subject{ex: ex, queue: pluginName(ex.Config().Queue())})
	case earlier.ex != ex:
		return fmt.Errorf("execdebug: Watch: another executor is named %q; give each a Config.Name of its own", ex.Name())
	}
	return nil
}

// subject is an executor that is on the page.
type subject struct {
	ex *executor.Executor
	// queue is the name of its queue plugin, which never changes and takes a
	// call of the factory to learn.
	queue string
	jobs  jobs
}

func (s *subject) isClosed() bool { return s.ex.Context().Err() != nil }

func (m *Monitor) recordOf(name string) *record {
	found, ok := m.records.Load(name)
	if !ok {
		found, _ = m.records.LoadOrStore(name, newRecord(name, &m.settings))
	}
	r, _ := found.(*record)
	return r
}

// watched returns the records that are on the page, and forgets those whose
// executor is gone.
func (m *Monitor) watched() []*record {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.sweep()
}

// sweep is watched, for a caller that holds mu.
func (m *Monitor) sweep() []*record {
	var kept []*record
	for name, value := range m.records.Range {
		r, _ := value.(*record)
		switch s := r.subject.Load(); {
		case s == nil:
		case s.isClosed() && s.ex.Idle():
			m.records.Delete(name)
		default:
			kept = append(kept, r)
		}
	}
	return kept
}
