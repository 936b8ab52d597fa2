package execfx

import (
	"go.uber.org/fx"

	"github.com/heddle/heddle/adapters/execconfig"
)

// Reload applies changes to the file of [ConfigFile] while the application
// runs, within a second: workers, policy and wait_strategy. Any other key that
// has changed is named in the log, and needs a restart. A file that is bad,
// empty or half-written is logged, and changes nothing.
var Reload = fx.Module("heddle.reload", fx.Invoke(reload))

func reload(lifecycle fx.Lifecycle, f *fleet, s schema) {
	var stop func()
	lifecycle.Append(fx.StartStopHook(
		func() (err error) {
			stop, err = f.source.Watch(execconfig.Schema(s), f.executors, f.telemetry.logReload)
			return err
		},
		func() { stop() },
	))
}

func (t *telemetry) logReload(r execconfig.Reload) {
	if r.Err != nil {
		t.warn("config not reloaded; the old settings stay", "file", r.File, "error", r.Err)
	}
	if len(r.Applied) > 0 {
		t.info("config reloaded", "file", r.File, "keys", r.Applied)
	}
	if len(r.NeedRestart) > 0 {
		t.warn("config keys need a restart", "file", r.File, "keys", r.NeedRestart)
	}
}
