// Package model_test runs random programs against the executor, and checks the
// guarantees as invariants. docs/verification.md says how to search for longer.
package model_test

import (
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"runtime/debug"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var (
	runs  = flag.Int("model.runs", 2, "how often each program runs")
	stuck = flag.Duration("model.stuck", 5*time.Minute, "the real time after which a run counts as hung")
)

// A failure may take a rare interleaving, so a program that is being shrunk or
// replayed gets this many times more runs.
const insistence = 50

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

func (p program) runOften(t *testing.T, times int) error {
	// A goroutine that spins, or waits for a mutex, keeps fake time from moving.
	watchdog := time.AfterFunc(time.Hour, func() {
		debug.SetTraceback("all")
		panic("this program hangs: " + p.GoString())
	})
	defer watchdog.Stop()
	for range times {
		watchdog.Reset(*stuck)
		if err := p.run(t); err != nil {
			return err
		}
	}
	return nil
}

func TestRandomProgramsKeepTheGuarantees(t *testing.T) {
	times, last := *runs, ""
	programs := rapid.Custom(drawProgram)
	// Rapid reports no program if its failure does not come again.
	t.Cleanup(func() {
		if last != "" {
			t.Errorf("the last failure, and its program for testdata:\n%s", last)
		}
	})
	rapid.Check(t, func(rt *rapid.T) {
		p := programs.Draw(rt, "program")
		if err := p.runOften(t, times); err != nil {
			times, last = *runs*insistence, err.Error()+"\n"+p.GoString()
			rt.FailNow()
		}
	})
}

// Each program in testdata has found a bug, or reaches a state that few random
// ones do.
func TestKeptPrograms(t *testing.T) {
	kept := os.DirFS("testdata")
	names, err := fs.Glob(kept, "*.json")
	require.NoError(t, err)
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			text, err := fs.ReadFile(kept, name)
			require.NoError(t, err)
			var p program
			require.NoError(t, json.Unmarshal(text, &p))
			require.NoError(t, p.runOften(t, *runs*insistence))
		})
	}
}
