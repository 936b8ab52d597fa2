package execfx_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/fx"

	"github.com/heddle/heddle/adapters/execfx"
)

const (
	firstFile  = "executors:\n  default:\n    workers: 3\n  io:\n    policy: affinity\n    workers: 25\n"
	secondFile = "executors:\n  default:\n    workers: 5\n    wait_strategy: yield\n  io:\n    policy: round_robin\n    workers: 40\n"

	firstState  = "3 affinity_then_least_loaded park, 25 affinity park, "
	secondState = "5 affinity_then_least_loaded yield, 40 round_robin park, "

	// reloadTime is a little over what Reload promises.
	reloadTime = time.Second + time.Millisecond
)

func startReloading(t *testing.T, path string, options ...fx.Option) *app {
	a := start(t, withIO(), execfx.ConfigFile(path), execfx.Reload, fx.Options(options...))
	pass(reloadTime)
	assert.Zero(t, a.logs.FilterMessageSnippet("config").Len())
	a.logs.TakeAll()
	return a
}

func (a *app) state() (state string) {
	for _, ex := range a.executors {
		config := ex.Config()
		state += fmt.Sprintf("%d %s %s, ", config.Workers, config.Policy, config.Wait)
	}
	return state
}

func write(t *testing.T, path, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func TestReloadSeesEveryWayOfReplacingAFile(t *testing.T) {
	for name, replace := range map[string]func(t *testing.T, path, text string){
		"in place": write,
		"rename": func(t *testing.T, path, text string) {
			write(t, path+".new", text)
			require.NoError(t, os.Rename(path+".new", path))
		},
		"ConfigMap": func(t *testing.T, path, text string) {
			dir := filepath.Dir(path)
			version, err := os.MkdirTemp(dir, "..version")
			require.NoError(t, err)
			write(t, filepath.Join(version, "app.yaml"), text)
			require.NoError(t, os.Symlink(version, filepath.Join(dir, "..data_tmp")))
			require.NoError(t, os.Rename(filepath.Join(dir, "..data_tmp"), filepath.Join(dir, "..data")))
			if _, err := os.Lstat(path); err != nil {
				require.NoError(t, os.Symlink(filepath.Join("..data", "app.yaml"), path))
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				path := filepath.Join(t.TempDir(), "app.yaml")
				replace(t, path, firstFile)
				a := startReloading(t, path)
				for _, step := range [][2]string{{secondFile, secondState}, {firstFile, firstState}} {
					replace(t, path, step[0])
					pass(reloadTime)
					assert.Equal(t, step[1], a.state())
				}
				assert.Equal(t, 2, a.logs.FilterMessage("config reloaded").Len())
			})
		})
	}
}

func TestABadFileIsLoggedOnceAndChangesNothing(t *testing.T) {
	for want, text := range map[string]string{
		"it is empty":    "",
		"no line break":  secondFile[:len(secondFile)-2],
		"stops short":    "executors:\n  default:\n    workers: 5\n",
		"YAML or JSON":   `{"executors": {"default": {"workers": 5`,
		"unknown plugin": secondFile + "    queue: pile\n",
		"open ":          "removed",
	} {
		t.Run(want, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				path := writeConfig(t, firstFile)
				a := startReloading(t, path)
				if write(t, path, text); text == "removed" {
					require.NoError(t, os.Remove(path))
				}
				pass(time.Minute)
				assert.Equal(t, firstState, a.state())
				lines := a.logs.TakeAll()
				require.Len(t, lines, 1)
				assert.Contains(t, lines[0].ContextMap()["error"], want)

				write(t, path, secondFile)
				pass(reloadTime)
				assert.Equal(t, secondState, a.state())
			})
		})
	}
}

func TestAFileThatIsStillChangingIsLeftAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := writeConfig(t, firstFile)
		a := startReloading(t, path)
		for i := range 10 {
			write(t, path, fmt.Sprintf("%s# %d\n", secondFile, i))
			pass(500 * time.Millisecond)
		}
		assert.Equal(t, firstState, a.state())
	})
}

func TestKeysThatNeedARestartAreNamed(t *testing.T) {
	t.Setenv("HEDDLE_IO_POLICY", "least_loaded")
	synctest.Test(t, func(t *testing.T) {
		path := writeConfig(t, firstFile)
		a := startReloading(t, path, execfx.Section("mail", mailKeys{}))
		write(t, path, "executors:\n  io: {queue: lifo, policy: round_robin}\nmail: {host: far}\n")
		pass(reloadTime)
		// Removed keys go back to the code's values, and the variable still wins.
		assert.Equal(t, fmt.Sprint(runtime.GOMAXPROCS(0), " affinity_then_least_loaded park, 2 least_loaded park, "), a.state())
		lines := a.logs.FilterMessage("config keys need a restart").All()
		require.Len(t, lines, 1)
		assert.Equal(t, []any{"executors.io.queue", "mail.host"}, lines[0].ContextMap()["keys"])
	})
}

func TestReloadsUnderLoadLoseNoTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := writeConfig(t, firstFile)
		a := startReloading(t, path)
		runs := make([]atomic.Int32, 1000)
		for i := range runs {
			a.post("io", func(context.Context) error {
				pass(300 * time.Millisecond)
				runs[i].Add(1)
				return nil
			})
		}
		for _, text := range []string{secondFile, firstFile, secondFile, firstFile} {
			write(t, path, text)
			pass(reloadTime)
		}
		require.Positive(t, a.named("io").Pending())
		require.NoError(t, a.stop())
		assert.Equal(t, 4, a.logs.FilterMessage("config reloaded").Len())
		for i := range runs {
			require.EqualValues(t, 1, runs[i].Load())
		}
	})
}
