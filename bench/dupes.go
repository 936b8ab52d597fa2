package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// wholeSource stands for all of Go's source. Below half of that scale, only its
// vendored packages are searched, which share their licence files.
const wholeSource = 100

func findingDupes() func(*trial, program) {
	want := map[string][]string{} // by directory
	return func(t *trial, run program) {
		dir := goSource()
		if t.ops < wholeSource/2 {
			dir = filepath.Join(dir, "vendor")
		}
		if want[dir] == nil {
			want[dir] = serialDupes(dir, true)
		}
		t.ops = 0
		eachFile(dir, func(string, fs.DirEntry) { t.ops++ })
		expectDupes(t, run, dir, want[dir])
	}
}

// findingLargeDupes is the workload of t.ops hard links to a few large files.
func findingLargeDupes(t *trial, run program) {
	const size = 4 << 20
	dir := must(os.MkdirTemp("", "heddle-bench-"))
	t.cleanup(func() { t.check(os.RemoveAll(dir)) })
	path := func(i int) string { return filepath.Join(dir, strconv.Itoa(i)) }
	t.ops = max(t.ops, 2)
	var want []string
	for first := 0; first+1 < t.ops; first += 16 {
		content := bytes.Repeat([]byte{byte(first)}, size)
		sum := sha256.Sum256(content)
		t.check(os.WriteFile(path(first), content, 0o600))
		for i := first; i < min(first+16, t.ops); i++ {
			if want = append(want, fmt.Sprintf("%x  %s\n", sum, path(i))); i > first {
				t.check(os.Link(path(first), path(i)))
			}
		}
	}
	slices.Sort(want)
	t.ops = len(want)
	expectDupes(t, run, dir, want)
}

func expectDupes(t *trial, run program, dir string, want []string) {
	var out strings.Builder
	run(t, &out, nil, dir)
	lines := slices.DeleteFunc(slices.Sorted(strings.Lines(out.String())), func(line string) bool { return line == "\n" })
	if len(lines) == 0 || !slices.Equal(lines, want) {
		t.fail(errWrongWork)
	}
}

// serialDupes returns the sorted lines that examples/dupes prints. Like that, it
// opens every file, and unless thorough reads only those that share their size.
func serialDupes(dir string, thorough bool) (lines []string) {
	bySize := map[int64][]string{}
	eachFile(dir, func(path string, entry fs.DirEntry) {
		size := must(entry.Info()).Size()
		bySize[size] = append(bySize[size], path)
	})
	bySum, buffer := map[string][]string{}, make([]byte, 128<<10)
	for _, paths := range bySize {
		for _, path := range paths {
			file := must(os.Open(path)) //nolint:gosec // The harness chose the directory.
			if thorough || len(paths) > 1 {
				hash := sha256.New()
				must(io.CopyBuffer(hash, struct{ io.Reader }{file}, buffer)) // File.WriteTo would ignore buffer
				bySum[string(hash.Sum(nil))] = append(bySum[string(hash.Sum(nil))], path)
			}
			must(0, file.Close())
		}
	}
	for sum, paths := range bySum {
		for i := 0; len(paths) > 1 && i < len(paths); i++ {
			lines = append(lines, fmt.Sprintf("%x  %s\n", sum, paths[i]))
		}
	}
	slices.Sort(lines)
	return lines
}
