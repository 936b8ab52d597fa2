package execfx

import (
	"errors"
	"fmt"

	"github.com/heddle/heddle/adapters/execconfig"
	"github.com/heddle/heddle/executor"
)

// reloader belongs to the goroutine that watches the file.
type reloader struct {
	fleet  *fleet // has what the application started with
	schema schema
	path   string
	// The last file that was accepted.
	lastSource   *execconfig.Source
	lastSettings map[string]execconfig.Settings
}

// liveKeys returns how to change each key that can change.
func liveKeys(ex *executor.Executor, next executor.Config) map[string]func() error {
	return map[string]func() error{
		"workers":       func() error { return ex.Resize(next.Workers) },
		"policy":        func() error { return ex.SetPolicy(next.Policy) },
		"wait_strategy": func() error { return ex.SetWaitStrategy(next.Wait) },
	}
}

// apply checks the whole file before it changes anything.
func (r *reloader) apply(file reading) error {
	if file.err != nil {
		return file.err
	}
	source, err := execconfig.Parse(r.path, file.data)
	if err != nil {
		return err
	}
	if err := source.CheckComplete(r.lastSource); err != nil {
		return err
	}
	settings, err := source.Executors(execconfig.Schema(r.schema))
	if err != nil {
		return err
	}
	for name, next := range settings {
		// An inline executor has no goroutines. It checks a Config, and gives
		// the defaults of the keys that have been removed.
		trial, err := executor.NewInline(next.Config)
		if err != nil {
			return fmt.Errorf("execfx: executor %s: %w", name, err)
		}
		next.Config = trial.Config()
		settings[name] = next
	}

	var changed, fixed []string
	for _, ex := range r.fleet.executors {
		next, prefix := settings[ex.Name()], "executors."+ex.Name()+"."
		live := liveKeys(ex, next.Config)
		for _, key := range next.Changed(r.lastSettings[ex.Name()]) {
			if set := live[key]; set != nil {
				changed, err = append(changed, prefix+key), errors.Join(err, set())
			}
		}
		for _, key := range next.Changed(r.fleet.settings[ex.Name()]) {
			if live[key] == nil {
				fixed = append(fixed, prefix+key)
			}
		}
	}
	for _, section := range r.schema.Sections {
		fixed = append(fixed, source.SectionChanges(section, r.fleet.source)...)
	}
	r.lastSource, r.lastSettings = source, settings
	r.report(changed, fixed, err)
	return nil
}

func (r *reloader) report(changed, fixed []string, err error) {
	log := r.fleet.telemetry
	if err != nil {
		log.warn("config reloaded in part", "file", r.path, "keys", changed, "error", err)
	} else if len(changed) > 0 {
		log.info("config reloaded", "file", r.path, "keys", changed)
	}
	if len(fixed) > 0 {
		log.warn("config keys need a restart", "file", r.path, "keys", fixed)
	}
}
