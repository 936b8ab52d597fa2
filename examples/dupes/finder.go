package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"go.opentelemetry.io/otel/trace"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/parallel"
	"github.com/heddle/heddle/scope"
)

type file struct {
	path string
	size int64
}

// group is the files that have one SHA-256 sum.
type group struct {
	sum   string
	size  int64
	paths []string
}

type finder struct {
	ex      *executor.Executor
	console *console
	tracer  trace.Tracer
	buffers *executor.Local[[]byte]
}

func newFinder(ex *executor.Executor, console *console, tracing tracing) (*finder, error) {
	buffers, err := executor.NewLocal(ex, func(context.Context) ([]byte, error) { return make([]byte, 128<<10), nil }, nil)
	return &finder{ex, console, tracing.tracer(), buffers}, err
}

// find returns the groups of two files or more, those of the largest files first.
func (f *finder) find(ctx context.Context, dir string) ([]group, error) {
	ctx, span := f.tracer.Start(ctx, "dupes")
	defer span.End()
	files, err := f.walk(ctx, dir)
	if err != nil {
		return nil, err
	}
	// The largest go first, so that no worker is left with one at the end.
	err = parallel.SortFunc(ctx, f.ex, files, func(a, b file) int {
		return cmp.Or(cmp.Compare(b.size, a.size), cmp.Compare(a.path, b.path))
	})
	if err != nil {
		return nil, err
	}
	sums, err := f.hashAll(ctx, files)
	if err != nil {
		return nil, err
	}

	groups, index := make([]group, 0, len(sums)), make(map[string]int, len(sums))
	for i, sum := range sums {
		if sum == "" {
			continue
		}
		at, known := index[sum]
		if !known {
			at, index[sum] = len(groups), len(groups)
			groups = append(groups, group{sum: sum, size: files[i].size})
		}
		groups[at].paths = append(groups[at].paths, files[i].path)
	}
	return slices.DeleteFunc(groups, func(g group) bool { return len(g.paths) < 2 }), nil
}

// walk lists the regular files under root, with a task for each directory.
func (f *finder) walk(ctx context.Context, root string) ([]file, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, errors.New(root + " is not a directory")
	}
	var (
		mu    sync.Mutex
		files []file
		visit func(ctx context.Context, dir string)
	)
	s := scope.New(ctx, f.ex, scope.WithName("walk"), scope.WithTaskOptions(executor.WithName("list")))
	visit = func(ctx context.Context, dir string) {
		s.Go(ctx, func(ctx context.Context) error {
			found := f.list(dir, func(subdir string) { visit(ctx, subdir) })
			mu.Lock()
			defer mu.Unlock()
			files = append(files, found...)
			f.console.listed(len(files))
			return nil
		})
	}
	visit(s.Context(), root)
	err = s.Wait()
	return files, err
}

// list passes over links, and over FIFOs and devices, where a read may never end.
func (f *finder) list(dir string, descend func(subdir string)) (files []file) {
	entries, err := os.ReadDir(dir)
	f.console.warn(err)
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case entry.IsDir():
			descend(path)
		case entry.Type().IsRegular():
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil {
				files = append(files, file{path, info.Size()})
			}
			f.console.warn(err)
		}
	}
	return files
}

// hashAll takes files in order of size. The sum of one that is unreadable, or
// that alone has its size, is "".
func (f *finder) hashAll(ctx context.Context, files []file) ([]string, error) {
	sums := make([]string, len(files))
	f.console.beginHashing(len(files))
	err := parallel.For(ctx, f.ex, len(files), func(ctx context.Context, i int) error {
		size := files[i].size
		hasPeer := i > 0 && files[i-1].size == size || i+1 < len(files) && files[i+1].size == size
		sum, err := f.hash(ctx, files[i].path, hasPeer)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		sums[i] = sum
		f.console.warn(err)
		return nil
	}, parallel.WithProgress(f.console.hashed))
	return sums, err
}

// hash opens even a file that it need not read, so that all unreadable ones are
// reported.
func (f *finder) hash(ctx context.Context, path string, read bool) (string, error) {
	file, err := os.Open(path) //nolint:gosec // Reading the user's files is the job.
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // Nothing was written.
	if !read {
		return "", nil
	}
	buffer, err := f.buffers.Get(ctx)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	for ctx.Err() == nil {
		n, err := file.Read(buffer)
		hash.Write(buffer[:n])
		if errors.Is(err, io.EOF) {
			return string(hash.Sum(nil)), nil
		} else if err != nil {
			return "", err
		}
	}
	return "", ctx.Err()
}
