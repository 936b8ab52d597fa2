package execconfig

import (
	"errors"
	"fmt"

	"github.com/heddle/heddle/executor"
)

// version is a file that was accepted.
type version struct {
	source   *Source
	settings map[string]settings
}

// reloader belongs to the goroutine that watches the file.
type reloader struct {
	schema    Schema
	executors []*executor.Executor
	// Keys that need a restart still have their values of first.
	first, last version
}

// liveKeys returns how to change each key that can change.
func liveKeys(ex *executor.Executor, next executor.Config) map[string]func() error {
	return map[string]func() error{
		"workers": func() error { return ex.Resize(next.Workers) },
		policyKey: func() error { return ex.SetPolicy(next.Policy) },
		waitKey:   func() error { return ex.SetWaitStrategy(next.Wait) },
	}
}

// accept checks the whole file, so that a bad one changes nothing.
func (r *reloader) accept(file reading) (version, error) {
	if file.err != nil {
		return version{}, file.err
	}
	source, err := Parse(r.first.source.origin, file.data)
	if err != nil {
		return version{}, err
	}
	if err := source.checkComplete(r.last.source); err != nil {
		return version{}, err
	}
	all, err := source.settings(r.schema)
	if err != nil {
		return version{}, err
	}
	for name, next := range all {
		// An inline executor has no goroutines. It checks a Config, and gives
		// the defaults of the keys that have been removed.
		trial, err := executor.NewInline(next.config)
		if err != nil {
			return version{}, fmt.Errorf("execconfig: %s: executor %s: %w", source.origin, name, err)
		}
		all[name] = settings{trial.Config(), next.values}
	}
	return version{source, all}, nil
}

func (r *reloader) apply(file reading) Reload {
	accepted, err := r.accept(file)
	outcome := Reload{File: r.first.source.origin, Err: err}
	if err != nil {
		return outcome
	}
	for _, ex := range r.executors {
		next, prefix := accepted.settings[ex.Name()], executorsKey+"."+ex.Name()+"."
		live := liveKeys(ex, next.config)
		for _, key := range next.changed(r.last.settings[ex.Name()]) {
			if set := live[key]; set == nil {
				continue
			} else if err := set(); err != nil {
				outcome.Err = errors.Join(outcome.Err, fmt.Errorf("execconfig: %s: %w", prefix+key, err))
			} else {
				outcome.Applied = append(outcome.Applied, prefix+key)
			}
		}
		for _, key := range next.changed(r.first.settings[ex.Name()]) {
			if live[key] == nil {
				outcome.NeedRestart = append(outcome.NeedRestart, prefix+key)
			}
		}
	}
	for _, section := range r.schema.Sections {
		outcome.NeedRestart = append(outcome.NeedRestart, accepted.source.sectionChanges(section, r.first.source)...)
	}
	r.last = accepted
	return outcome
}
