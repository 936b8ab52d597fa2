package execfx

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"go.uber.org/fx"

	"github.com/heddle/heddle/adapters/execconfig"
)

// Reload applies changes to the file of [ConfigFile] while the application
// runs, within a second: workers, policy and wait_strategy. Any other key that
// has changed is named in the log, and needs a restart. A file that is bad,
// empty or half-written is logged, and changes nothing.
var Reload = fx.Module("heddle.reload", fx.Invoke(startReloader))

// pollInterval is how often the file is read. Reading by path sees a write, a
// rename and the swap of any symlink on the way alike, on any file system.
const pollInterval = 500 * time.Millisecond

type reloadParams struct {
	fx.In
	Lifecycle fx.Lifecycle
	Fleet     *fleet
	Schema    schema
	Path      configPath `optional:"true"`
}

func startReloader(p reloadParams) error {
	if p.Path == "" {
		return errors.New("execfx: Reload has no file to watch; add execfx.ConfigFile")
	}
	r := &reloader{fleet: p.Fleet, schema: p.Schema, path: string(p.Path), lastSource: p.Fleet.source, lastSettings: p.Fleet.settings}
	// The context of a start hook ends with the start.
	running, stop := context.WithCancel(context.Background())
	done := make(chan struct{})
	p.Lifecycle.Append(fx.StartStopHook(
		func() {
			go func() {
				defer close(done)
				r.watch(running)
			}()
		},
		func(ctx context.Context) error {
			stop()
			// A read can hang with its file system.
			ctx, cancel := context.WithTimeout(ctx, pollInterval)
			defer cancel()
			select {
			case <-done:
				return nil
			case <-ctx.Done():
				return fmt.Errorf("execfx: the reload of %s has not returned: %w", r.path, ctx.Err())
			}
		},
	))
	return nil
}

// reading is the outcome of one look at the file.
type reading struct {
	data []byte
	err  error
}

func (a reading) equal(b reading) bool {
	return bytes.Equal(a.data, b.data) && fmt.Sprint(a.err) == fmt.Sprint(b.err)
}

func (r *reloader) read() reading {
	data, err := execconfig.ReadFile(r.path)
	return reading{data, err}
}

// watch acts on a reading once it has come twice in a row, so that a writer at
// work, or the gap in an editor's two renames, goes unseen.
func (r *reloader) watch(ctx context.Context) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	// The file may have changed since the executors were built, so the first
	// steady reading counts as new.
	previous, handled := r.read(), false
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if current := r.read(); !current.equal(previous) {
			previous, handled = current, false
		} else if !handled {
			handled = true
			if err := r.apply(current); err != nil {
				r.fleet.telemetry.warn("config not reloaded; the old settings stay", "file", r.path, "error", err)
			}
		}
	}
}
