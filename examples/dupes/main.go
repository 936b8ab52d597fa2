// Dupes finds the files with equal contents under a directory.
//
//	dupes [-config FILE] [DIR]
//
// With no DIR it scans Go's own source tree. The groups go to standard output in
// the manner of sha256sum, and all else to standard error. It does not follow
// symbolic links under DIR. The exit status is 1 if something could not be read,
// and 130 after Ctrl-C. Set OTEL_EXPORTER_OTLP_ENDPOINT to export a trace.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
	"go.uber.org/dig"
	"go.uber.org/fx"

	"github.com/heddle/heddle/adapters/execfx"
	"github.com/heddle/heddle/adapters/execfx/otlpfx"
)

func main() {
	config := flag.String("config", "", "read the executor's settings from this YAML or JSON `file`")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: dupes [-config FILE] [DIR]")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() > 1 {
		flag.Usage()
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills
	switch err := run(ctx, *config, flag.Arg(0)); {
	case err == nil:
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "dupes: interrupted")
		os.Exit(130)
	default:
		fmt.Fprintln(os.Stderr, "dupes:", printable(err.Error()))
		os.Exit(1)
	}
}

func run(ctx context.Context, config, dir string) (err error) {
	if dir == "" {
		if dir, err = goSource(ctx); err != nil {
			return err
		}
	}
	var f *finder
	app := fx.New(modules(config), fx.Provide(newConsole, newFinder), fx.Populate(&f), fx.NopLogger)
	if err := app.Start(ctx); err != nil {
		return dig.RootCause(err)
	}
	groups, err := f.find(ctx, dir)
	f.console.endProgress()

	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), app.StopTimeout())
	defer cancel()
	stopErr := app.Stop(stopping)
	if err == nil {
		err = f.console.printGroups(groups)
	}
	f.console.printStats(f.ex.Stats())
	return errors.Join(err, stopErr, f.console.unreadableError())
}

func modules(config string) fx.Option {
	options := []fx.Option{execfx.Module}
	if config != "" {
		options = append(options, execfx.ConfigFile(config))
	}
	if os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT")+os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") != "" {
		options = append(options, otlpfx.Module)
	}
	return fx.Options(options...)
}

// tracing is the application's tracer provider, which it need not have.
type tracing struct {
	fx.In
	Provider trace.TracerProvider `optional:"true"`
}

func (t tracing) tracer() trace.Tracer {
	if t.Provider == nil {
		return noop.Tracer{}
	}
	return t.Provider.Tracer("dupes")
}

func goSource(ctx context.Context) (string, error) {
	root, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return "", fmt.Errorf("no DIR was given, and Go's source tree was not found: %w", err)
	}
	return filepath.Join(strings.TrimSpace(string(root)), "src"), nil
}
