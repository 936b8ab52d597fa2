// Bench measures Heddle beside other Go libraries and plain Go.
// docs/performance.md describes the method. Run it with -h for the flags.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime/pprof"
	"time"
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// A command is what the flags ask for.
type command struct {
	plan
	suites  []suite
	profile string
	docs    string
}

func parse(args []string) (command, error) {
	c := command{rows: regexp.MustCompile(""), only: regexp.MustCompile(""), patience: 30 * time.Second}
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	name := flags.String("suite", targetSuite, "targets, extra, sweep, fleet or all")
	flags.TextVar(c.rows, "rows", c.rows, "run the rows whose name, or name/background or name/request, matches this `regexp`")
	flags.TextVar(c.only, "only", c.only, "run the contenders whose name matches this `regexp`")
	flags.IntVar(&c.rounds, "rounds", 9, "how many trials a median is taken of; with 1 there is no warm-up")
	flags.Float64Var(&c.scale, "scale", 1, "multiply the operations of each trial by this")
	flags.StringVar(&c.profile, "cpuprofile", "", "write a CPU profile to this `file`")
	flags.StringVar(&c.docs, "docs", "", "rewrite the figures of performance.md in this `directory`; needs -suite all")
	if err := flags.Parse(args); err != nil {
		return c, err
	}
	for _, s := range suites() {
		if *name == s.name || *name == "all" {
			c.suites = append(c.suites, s)
		}
	}
	switch {
	case flags.NArg() > 0:
		return c, fmt.Errorf("unexpected argument %q: choose rows with -rows", flags.Arg(0))
	case len(c.suites) == 0:
		return c, fmt.Errorf("-suite is %q: use targets, extra, sweep, fleet or all", *name)
	case c.docs != "" && (*name != "all" || c.rows.String() != "" || c.only.String() != ""):
		return c, errors.New("-docs publishes one whole run: use -suite all, without -rows or -only")
	case c.rounds < 1:
		return c, fmt.Errorf("-rounds is %d: use 1 or more", c.rounds)
	case c.scale > 0 && c.scale <= 100:
		return c, nil
	}
	return c, fmt.Errorf("-scale is %g: use more than 0 and at most 100", c.scale)
}

func run(args []string, out io.Writer) (err error) {
	c, err := parse(args)
	if err != nil {
		return err
	}
	if c.profile != "" {
		file, createErr := os.Create(c.profile)
		if createErr != nil {
			return createErr
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}

	measured := map[string][]outcome{}
	for _, s := range c.suites {
		err := c.measure(s.rows(), func(o outcome) {
			measured[s.name] = append(measured[s.name], o)
			_, _ = fmt.Fprintln(out, details(o))
		})
		if err != nil {
			return err
		}
		if t := summary(measured[s.name]); len(t) > 1 {
			_, _ = fmt.Fprintln(out, t)
		}
	}
	if len(measured) == 0 {
		return errors.New("nothing matches -rows and -only in this -suite")
	}
	if c.docs != "" {
		return publish(c.docs, c.plan, measured)
	}
	return nil
}
