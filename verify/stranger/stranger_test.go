// Package stranger_test uses Heddle as somebody outside the checkout would.
package stranger_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	module  = "github.com/heddle/heddle"
	version = "v0.1.0"
	root    = "../.."
)

// A shell runs commands in one directory, with variables of its own.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

func (s shell) with(env ...string) shell { return shell{s.t, s.dir, slices.Concat(s.env, env)} }

func (s shell) run(name string, args ...string) string {
	s.t.Helper()
	var stderr bytes.Buffer
	command := exec.CommandContext(s.t.Context(), name, args...) //nolint:gosec // The test's own commands.
	command.Dir, command.Env, command.Stderr = s.dir, append(os.Environ(), s.env...), &stderr
	out, err := command.Output()
	require.NoError(s.t, err, "%s %v\n%s", name, args, &stderr)
	return strings.TrimSpace(string(out))
}

func write(t *testing.T, name string, content []byte) {
	require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o750))
	require.NoError(t, os.WriteFile(name, content, 0o600))
}

// release returns the files that a release of the module has.
func release(t *testing.T) map[string][]byte {
	checkout, files := os.DirFS(root), map[string][]byte{}
	require.NoError(t, fs.WalkDir(checkout, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		_, noModule := fs.Stat(checkout, path.Join(name, "go.mod"))
		switch leftOut := name == ".git" || name == "bin" || noModule == nil; {
		case leftOut && entry.IsDir():
			return fs.SkipDir
		case !leftOut && entry.Type().IsRegular():
			files[name], err = fs.ReadFile(checkout, name)
		}
		return err
	}))
	return files
}

func fileURL(dir string) string {
	return "file:///" + strings.TrimPrefix(filepath.ToSlash(dir), "/")
}

// gitRepository commits files, and returns the repository's URL.
func gitRepository(t *testing.T, files map[string][]byte) string {
	git := shell{t, t.TempDir(), []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}}
	for name, content := range files {
		write(t, filepath.Join(git.dir, name), content)
	}
	git.run("git", "init", "-q", "-b", "main")
	git.run("git", "add", ".")
	git.run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Release")
	return fileURL(git.dir)
}

// moduleProxy lays files out as a module zip, and returns the proxy's URL.
func moduleProxy(t *testing.T, files map[string][]byte) string {
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	for name, content := range files {
		file, err := archive.Create(module + "@" + version + "/" + name)
		require.NoError(t, err)
		_, err = file.Write(content)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	dir := t.TempDir()
	for name, content := range map[string][]byte{
		"list":            []byte(version + "\n"),
		version + ".info": []byte(`{"Version":"` + version + `"}`),
		version + ".mod":  files["go.mod"],
		version + ".zip":  zipped.Bytes(),
	} {
		write(t, filepath.Join(dir, module, "@v", name), content)
	}
	return fileURL(dir)
}

func TestUseFromAnotherModule(t *testing.T) {
	here := shell{t: t, dir: root}
	here.run("go", "mod", "download")
	// The other modules come from this machine's cache, into a new one, so that
	// the made-up release stays out of the real one.
	cached := fileURL(filepath.Join(here.run("go", "env", "GOMODCACHE"), "cache", "download"))
	env := []string{
		"GOMODCACHE=" + t.TempDir(), "GOPROXY=" + cached, "GOSUMDB=off", "GOWORK=off", "CGO_ENABLED=0",
		"GOFLAGS=-modcacherw -trimpath -buildvcs=false -ldflags=-w",
	}
	files := release(t)
	newApp := func(t *testing.T) shell {
		app := shell{t, t.TempDir(), env}
		write(t, filepath.Join(app.dir, "main.go"), files["verify/stranger/testdata/app/main.go"])
		app.run("go", "mod", "init", "example.com/app")
		return app
	}
	checkInstall := func(t *testing.T, app shell, at string) {
		app.with("GOBIN="+app.dir).run("go", "install", module+"/examples/dupes@"+at)
		for _, name := range []string{"one", "two"} {
			write(t, filepath.Join(app.dir, "data", name), []byte("the same"))
		}
		assert.Regexp(t, `(?s)data.one.*data.two`, app.run(filepath.Join(app.dir, "dupes"), "data"))
	}

	t.Run("checkout", func(t *testing.T) {
		checkout, err := filepath.Abs(root)
		require.NoError(t, err)
		app := newApp(t)
		app.run("go", "mod", "edit", "-require="+module+"@v0.0.0", "-replace="+module+"="+checkout)
		assert.Equal(t, "42 <nil>", app.run("go", "run", "-mod=mod", "."))
	})
	t.Run("git URL", func(t *testing.T) {
		app := newApp(t).with("GOPRIVATE="+module, "GIT_CONFIG_COUNT=1",
			"GIT_CONFIG_KEY_0=url."+gitRepository(t, files)+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
		app.run("go", "get", module+"@main")
		assert.Equal(t, "42 <nil>", app.run("go", "run", "-mod=mod", "."))
		checkInstall(t, app, "main")
	})
	t.Run("module zip", func(t *testing.T) {
		app := newApp(t).with("GOPROXY=" + moduleProxy(t, files) + "," + cached)
		app.run("go", "get", module+"@"+version)
		assert.Equal(t, "42 <nil>", app.run("go", "run", "-mod=mod", "."))
		checkInstall(t, app, version)
	})
}

func TestTheCoreLinksOnlyTheStandardLibrary(t *testing.T) {
	modulesOf := func(packages ...string) []string {
		args := append([]string{"list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}"}, packages...)
		modules := strings.Fields(shell{t: t, dir: root}.run("go", args...))
		slices.Sort(modules)
		return slices.Compact(modules)
	}
	assert.Equal(t, []string{module},
		modulesOf("./result", "./policy/...", "./queue/...", "./waitstrategy/...", "./executor", "./scope", "./parallel"))
	assert.NotContains(t, modulesOf("./adapters/execfx"), "github.com/nats-io/nats.go")
	assert.Contains(t, modulesOf("./adapters/execnats"), "github.com/nats-io/nats.go")
}
