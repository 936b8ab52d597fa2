// Crawler crawls a test site that it starts on 127.0.0.1, with limits for each
// host, retries and a progress bar.
//
//	go run ./examples/crawler
//
// The site fails some requests once, asks the crawler to come back later for
// others, and has one dead link on each host. Ctrl-C stops the crawl.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

type settings struct {
	hosts, pages int
	limits
}

const maxHosts, maxPages, maxPerHost = 32, 100_000, 16

func main() {
	var s settings
	flag.IntVar(&s.hosts, "hosts", 4, "hosts in the test site, each on a port of its own")
	flag.IntVar(&s.pages, "pages", 100, "pages on each host")
	flag.IntVar(&s.atOnce, "per-host", 3, "requests at once to one host")
	flag.Float64Var(&s.perSecond, "rate", 50, "requests a second to one host; 0 for no limit")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintln(os.Stderr, "crawler: it takes no arguments, and crawls only its own test site")
		os.Exit(2)
	}
	progress := io.Discard
	if term.IsTerminal(int(os.Stderr.Fd())) {
		progress = os.Stderr
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, s, os.Stdout, progress)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "crawler:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, s settings, out, progress io.Writer) error {
	if s.hosts < 1 || s.hosts > maxHosts || s.pages < 1 || s.pages > maxPages || s.atOnce < 1 || s.atOnce > maxPerHost {
		return fmt.Errorf("-hosts must be from 1 to %d, -pages from 1 to %d, and -per-host from 1 to %d", maxHosts, maxPages, maxPerHost)
	}
	site := startSite(s.hosts, s.pages)
	defer site.close()

	began := time.Now()
	found, err := crawl(ctx, site.roots(), s.limits, progressbar.NewOptions(s.hosts,
		progressbar.OptionSetWriter(progress),
		progressbar.OptionSetDescription("pages"),
		progressbar.OptionShowCount(),
		progressbar.OptionClearOnFinish(),
		progressbar.OptionThrottle(50*time.Millisecond),
	))
	if found == nil {
		return err
	}
	var report strings.Builder
	fmt.Fprintf(&report, "%d pages, %d retries and %d failures in %v\n",
		found.pages, found.retries, len(found.failures), time.Since(began).Round(time.Millisecond))
	for _, h := range site {
		requests, peak := h.load()
		fmt.Fprintf(&report, "%s saw %d requests, at most %d at once\n", h.server.URL, requests, peak)
	}
	for _, failure := range found.failures {
		fmt.Fprintf(&report, "failed: %v\n", failure)
	}
	if _, writeErr := io.WriteString(out, report.String()); writeErr != nil {
		return writeErr
	}
	return err
}
