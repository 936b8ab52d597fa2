package execconfig

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/heddle/heddle/executor"
)

// Reload is what came of a change to a watched file. Keys have the form
// "executors.io.workers".
type Reload struct {
	// File is the path that was given to [Load].
	File string
	// Applied are the keys whose new values are now in force.
	Applied []string
	// NeedRestart are the keys that cannot change live, and are no longer what
	// the program started with.
	NeedRestart []string
	// Err says why the file was refused, or why a key was not applied.
	Err error
}

// pollInterval is how often the file is read. Reading by path sees a write, a
// rename and the swap of any symlink on the way alike, on any file system.
const pollInterval = 500 * time.Millisecond

// Watch applies changes to the file that [Load] read, within a second, to
// executors that were built from s and schema. The keys workers, policy and
// wait_strategy change live. A file that is bad, empty or half-written changes
// nothing.
//
// report is called on the watcher's goroutine, and must not call stop. Once
// stop has returned, nothing more is applied or reported.
func (s *Source) Watch(schema Schema, executors []*executor.Executor, report func(Reload)) (stop func(), err error) {
	r, err := s.newReloader(schema, executors)
	if err != nil {
		return nil, err
	}
	if report == nil {
		return nil, errors.New("execconfig: Watch: report is nil")
	}
	// stop waits for a change under way, but not for a read, which can hang
	// with its file system.
	var applying sync.Mutex
	stopped, done := false, make(chan struct{})
	go poll(s.origin, done, func(file reading) {
		applying.Lock()
		defer applying.Unlock()
		if stopped {
			return
		}
		if outcome := r.apply(file); outcome.Err != nil || len(outcome.Applied)+len(outcome.NeedRestart) > 0 {
			report(outcome)
		}
	})
	return sync.OnceFunc(func() {
		close(done)
		applying.Lock()
		defer applying.Unlock()
		stopped = true
	}), nil
}

func (s *Source) newReloader(schema Schema, executors []*executor.Executor) (*reloader, error) {
	all, err := s.settings(schema)
	if err != nil {
		return nil, err
	}
	if !s.isFile {
		return nil, fmt.Errorf("execconfig: %s: there is no file to watch; read one with Load or execfx.ConfigFile", s.origin)
	}
	names := slices.Sorted(maps.Keys(all))
	for i, ex := range executors {
		if ex == nil || !slices.Contains(names, ex.Name()) {
			return nil, fmt.Errorf("execconfig: Watch: executors[%d] is nil or is not named in %s; %s", i, s.origin, choices(names))
		}
	}
	if schema.Executors == nil { // A later file can neither add nor remove one.
		for _, name := range names {
			schema.Executors = append(schema.Executors, executor.Config{Name: name})
		}
	}
	return &reloader{schema: schema, executors: slices.Clone(executors), first: version{s, all}, last: version{s, all}}, nil
}

// reading is the outcome of one look at the file.
type reading struct {
	data []byte
	err  error
}

func (a reading) equal(b reading) bool {
	return bytes.Equal(a.data, b.data) && fmt.Sprint(a.err) == fmt.Sprint(b.err)
}

// poll hands a reading over once it has come twice in a row, so that a writer
// at work, or the gap in an editor's two renames, goes unseen.
func poll(path string, done <-chan struct{}, handle func(reading)) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	// The file may have changed since it was loaded, so the first steady
	// reading counts as new.
	previous, handled := readFile(path), false
	for {
		select {
		case <-done:
			return
		case <-ticker.C:
		}
		if current := readFile(path); !current.equal(previous) {
			previous, handled = current, false
		} else if !handled {
			handled = true
			handle(current)
		}
	}
}
