package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// programRows time whole example programs, start-up included, against serial
// code that has no executor. The ratio is the speed-up.
func programRows() []row {
	speedUp := target{against: theContender(serialName)}
	finders := []entry[program]{
		{heddleName, "", ours, example("dupes")},
		{serialName, "", plain, serially(func(out io.Writer, _ io.Reader, args []string) {
			must(io.WriteString(out, strings.Join(serialDupes(args[0], false), "")))
		})},
	}
	return []row{
		{"examples/dupes on Go's source", "file", wholeSource, speedUp, enter(findingDupes(), finders...)},
		{"examples/dupes on 4 MiB files", "file", 128, speedUp, enter(findingLargeDupes, finders...)},
		{"examples/pgzip on Go's source", "KiB", 32 << 10, speedUp, enter(compressing,
			entry[program]{heddleName, "", ours, example("pgzip")},
			entry[program]{serialName, "", plain, serially(serialGzip)},
		)},
	}
}

// A program times itself from its input to its output.
type program func(t *trial, out io.Writer, in io.Reader, args ...string)

func example(name string) program {
	// In bin, go build finds it up to date from the second run on.
	binary := must(filepath.Abs("../bin/" + name))
	build := sync.OnceValues(exec.Command("go", "build", "-C", "..", "-o", binary, "./examples/"+name).CombinedOutput) //nolint:gosec,noctx // name is a constant, and all trials share it.
	return func(t *trial, out io.Writer, in io.Reader, args ...string) {
		if text, err := build(); err != nil {
			t.fail(fmt.Errorf("%w: %s", err, text))
			return
		}
		cmd := exec.CommandContext(t.ctx, binary, args...) //nolint:gosec // It was just built.
		cmd.Stdout, cmd.Stdin = out, in
		t.time(func() { t.check(cmd.Run()) })
		if state := cmd.ProcessState; state != nil {
			t.sample.cpu += float64(state.UserTime()+state.SystemTime()) / float64(t.ops)
			t.sample.allocs = math.NaN()
		}
	}
}

func serially(run func(out io.Writer, in io.Reader, args []string)) program {
	return func(t *trial, out io.Writer, in io.Reader, args ...string) {
		t.time(func() { run(out, in, args) })
	}
}

func goSource() string {
	root := must(exec.Command("go", "env", "GOROOT").Output()) //nolint:noctx // It returns at once.
	return must(filepath.EvalSymlinks(filepath.Join(strings.TrimSpace(string(root)), "src")))
}

func eachFile(dir string, visit func(path string, entry fs.DirEntry)) {
	must(0, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			visit(path, entry)
		}
		return err
	}))
}

// compressing is the workload of the first t.ops KiB of Go's source files.
func compressing(t *trial, run program) {
	var text []byte
	eachFile(goSource(), func(path string, _ fs.DirEntry) {
		if len(text) < t.ops<<10 && strings.HasSuffix(path, ".go") {
			text = append(text, must(os.ReadFile(path))...) //nolint:gosec // It is part of Go.
		}
	})
	t.ops = min(t.ops, len(text)>>10)
	text = text[:t.ops<<10]

	// With pipes, this process would take a share of the cores to fill and drain them.
	in, packed := tempFile(t), tempFile(t)
	must(in.WriteAt(text, 0))
	run(t, packed, in)
	reader, err := gzip.NewReader(io.NewSectionReader(packed, 0, math.MaxInt64))
	if t.check(err); err != nil {
		return
	}
	if restored, err := io.ReadAll(reader); err != nil || !bytes.Equal(restored, text) {
		t.fail(errWrongWork)
	}
}

func tempFile(t *trial) *os.File {
	file := must(os.CreateTemp("", "heddle-bench-"))
	t.cleanup(func() { t.check(errors.Join(file.Close(), os.Remove(file.Name()))) })
	return file
}

func serialGzip(out io.Writer, in io.Reader, _ []string) {
	buffered := bufio.NewWriterSize(out, 1<<20)
	writer := gzip.NewWriter(buffered)
	must(io.Copy(writer, in))
	must(0, errors.Join(writer.Close(), buffered.Flush()))
}
