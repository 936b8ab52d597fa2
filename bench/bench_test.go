package main

import (
	"bytes"
	"context"
	"encoding/xml"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	// Importing ants starts its default pool.
	goleak.VerifyTestMain(m, goleak.IgnoreCurrent(),
		goleak.IgnoreAnyFunction("github.com/panjf2000/ants/v2.(*poolCommon).purgeStaleWorkers"),
		goleak.IgnoreAnyFunction("github.com/panjf2000/ants/v2.(*poolCommon).ticktock"))
}

func TestEveryRowRunsAndIsPublished(t *testing.T) {
	docs := t.TempDir()
	require.NoError(t, os.CopyFS(docs, os.DirFS("../docs")))
	require.NoError(t, run([]string{"-suite", "all", "-scale", "0.002", "-rounds", "1", "-docs", docs}, new(bytes.Buffer)))

	page := string(must(os.ReadFile(filepath.Join(docs, pageFile)))) //nolint:gosec // in the test's own directory
	for _, s := range suites() {
		for _, r := range s.rows() {
			for _, kind := range contextKinds() {
				assert.Regexp(t, `\| `+regexp.QuoteMeta(r.name)+` +\| `+kind.name+` +\| \d`, page)
			}
		}
	}
	assert.Contains(t, page, "scale 0.002")

	var svg struct {
		Texts []string `xml:"text"`
	}
	require.NoError(t, xml.Unmarshal(must(os.ReadFile(filepath.Join(docs, chartFile))), &svg)) //nolint:gosec // as above
	for _, r := range targetRows() {
		assert.Contains(t, svg.Texts, r.name)
	}
}

// cheat runs each task at once, but task 7 as many times as it is told.
func cheat(times int) pool {
	return func(_ *trial, _ int, body func(int)) func(int) {
		return func(i int) {
			if i != 7 {
				body(i)
				return
			}
			for range times {
				body(i)
			}
		}
	}
}

func TestAContenderThatSkipsWorkIsCaught(t *testing.T) {
	skip := func(t *trial, body func(int)) func(int) { return cheat(0)(t, 1, body) }
	for name, run := range map[string]func(*trial){
		"a task skipped":   func(t *trial) { stream(1, 2, nil)(t, cheat(0)) },
		"a task run twice": func(t *trial) { stream(1, 2, nil)(t, cheat(2)) },
		"a keyed task":     func(t *trial) { keyed(nil)(t, cheat(0)) },
		"no spans": func(t *trial) {
			newTracing(t, 1)
			stream(1, 2, nil)(t, cheat(1))
		},
		"a result made up": func(t *trial) {
			batches(1)(t, func(*trial, int, func(int) int) (func(int, int), func(int) int) {
				last := 0
				return func(_, i int) { last = i }, func(int) int { return last }
			})
		},
		"a task not cancelled": func(t *trial) {
			cancellations(t, func(*trial, int) (func(int), func(int) error) {
				return func(int) {}, func(int) error { return nil }
			})
		},
		"a scope's task": func(t *trial) {
			trees(4, 2)(t, func(*trial) group {
				return func(ctx context.Context, lo, hi int, body func(context.Context, int)) {
					postRange(skip(t, func(i int) { body(ctx, i) }), lo, hi)
				}
			})
		},
		"a loop's item": func(t *trial) {
			loops(10, cheapBody)(t, func(_ *trial, b loopBody) func() { return func() { b.span(1, 10) } })
		},
		"a fork": func(t *trial) {
			fibonacci(t, func(*trial) func(int) int { return func(n int) int { return serialFib(n - 1) } })
		},
		"items unsorted": func(t *trial) { sorting(t, func(*trial) func([]uint64) { return func([]uint64) {} }) },
		"items erased": func(t *trial) {
			sorting(t, func(*trial) func([]uint64) { return func(items []uint64) { clear(items) } })
		},
		"a mapped item": func(t *trial) {
			orderedMap(t, func(t *trial, fn func(int) int, sink func(int)) func(iter.Seq2[int, error]) {
				return serialMapper(t, fn, skip(t, sink))
			})
		},
		"a job": func(t *trial) {
			jobs(t, func(t *trial, _ time.Duration, body func(int)) func(int) func() {
				return func(i int) func() { skip(t, body)(i); return func() {} }
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := runTrial(contender{name: "cheat", run: run}, contextKinds()[0], 100, time.Millisecond)
			require.ErrorIs(t, err, errWrongWork)
			assert.ErrorContains(t, err, "cheat")
		})
	}
}

// taking is a contender whose trials take each of ns in turn.
func taking(name, setting string, s side, allocs float64, ns ...float64) contender {
	turn := 0
	return contender{name, setting, s, func(t *trial) {
		t.timed, t.sample = true, sample{ns: ns[turn%len(ns)], allocs: allocs}
		turn++
	}}
}

func TestVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		target     target
		only, want string
	}{
		"fast enough":            {target{bestLibrary, 2, 3}, "", "met"},
		"too slow":               {target{bestLibrary, 2.1, 3}, "", "short"},
		"too many allocations":   {target{bestLibrary, 2, 2}, "", "short"},
		"a library is left out":  {target{bestLibrary, 2, 3}, "Heddle|slow", ""},
		"Heddle is not measured": {target{bestLibrary, 2, 3}, "slow|quick", ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := row{"row", "task", 1, c.target, []contender{
				taking(heddleName, "", ours, 3, 50, 900, 50, 1),
				taking("slow", "", library, 0, 500),
				taking("quick", "worse", library, 0, 110),
				taking("quick", "better", library, 0, 100),
				taking("quick", "far worse", library, 0, 400),
			}}
			scores, err := plan{only: regexp.MustCompile(c.only), rounds: 3, scale: 1}.race(r, contextKinds()[0])
			require.NoError(t, err)
			v, judged := outcome{r, "background", scores}.judge()
			assert.Equal(t, c.want, v.word)
			if assert.Equal(t, c.want != "", judged) && judged {
				assert.InDelta(t, 2, v.ratio, 1e-9)
			}
		})
	}
}

func TestBadFlagsAreNamed(t *testing.T) {
	for want, args := range map[string][]string{
		"-suite is":       {"-suite", "none"},
		"-rounds is 0":    {"-rounds", "0"},
		"-scale is NaN":   {"-scale", "NaN"},
		"flag -rows":      {"-rows", "("},
		"nothing matches": {"-rows", "no such row"},
		"one whole run":   {"-suite", "all", "-only", "Heddle", "-docs", t.TempDir()},
		"unexpected":      {"Post"},
	} {
		assert.ErrorContains(t, run(args, new(bytes.Buffer)), want)
	}
}
