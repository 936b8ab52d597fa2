package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/ratelimit"
	"github.com/heddle/heddle/retry"
	"github.com/heddle/heddle/scope"
)

// limits apply to each host.
type limits struct {
	atOnce    int
	perSecond float64
}

type findings struct {
	pages    int
	retries  uint64
	failures []error
}

type crawler struct {
	client *http.Client
	scope  *scope.Scope
	bar    *progressbar.ProgressBar
	hosts  map[string]bool

	mu   sync.Mutex
	seen map[string]bool
	findings
}

// crawl fetches every page that roots lead to on their own hosts. Pages that
// fail are among the findings. If ctx ends, it returns the findings so far.
func crawl(ctx context.Context, roots []*url.URL, each limits, bar *progressbar.ProgressBar) (*findings, error) {
	ex, err := newExecutor(len(roots), each)
	if err != nil {
		return nil, err
	}
	c := &crawler{client: newClient(each.atOnce), bar: bar, hosts: map[string]bool{}, seen: map[string]bool{}}
	defer c.client.CloseIdleConnections()
	for _, root := range roots {
		c.hosts[root.Host], c.seen[root.String()] = true, true
	}

	c.scope = scope.New(ctx, ex, scope.KeepGoing(), scope.WithTaskOptions(
		executor.WithRetry(retry.Policy{Attempts: 4}),
		executor.WithTimeout(10*time.Second),
	))
	for _, root := range roots {
		c.visit(ctx, root)
	}
	_ = c.scope.Wait() // each page's error is in failures
	err = errors.Join(context.Cause(ctx), ex.Shutdown(context.WithoutCancel(ctx)))
	_ = bar.Finish() // a broken terminal is no reason to lose the findings
	c.retries = ex.Stats().Retries
	return &c.findings, err
}

func newExecutor(hosts int, each limits) (*executor.Executor, error) {
	limit := ratelimit.Limit{PerSecond: each.perSecond}
	limiter, err := ratelimit.New(ratelimit.Config{PerKey: func(string) ratelimit.Limit { return limit }})
	if err := errors.Join(err, limit.Validate()); err != nil {
		return nil, err
	}
	return executor.New(executor.Config{
		Name:      "crawler",
		Workers:   hosts * each.atOnce,
		RateLimit: limiter,
		// A crawl cannot slow down the finding of links, so the backlog is unbounded.
		KeyLimit: func(string) (running, queued int) { return each.atOnce, executor.Unbounded },
	})
}

// visit adds a task for page. With its host as the key, a slow host keeps no
// worker from the others.
func (c *crawler) visit(ctx context.Context, page *url.URL) {
	c.scope.Go(ctx, func(ctx context.Context) error {
		links, err := fetch(ctx, c.client, page)
		for _, link := range links {
			if c.isNew(link) {
				c.bar.AddMax(1)
				c.visit(ctx, link)
			}
		}
		return err
	}, executor.WithKey(page.Host), executor.OnDone(func(err error) { c.record(page, err) }))
}

func (c *crawler) isNew(link *url.URL) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.hosts[link.Host] || c.seen[link.String()] {
		return false
	}
	c.seen[link.String()] = true
	return true
}

// record is called once for each page, after its last attempt.
func (c *crawler) record(page *url.URL, err error) {
	_ = c.bar.Add(1) // nor is it a reason to stop
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case err == nil:
		c.pages++
	case !errors.Is(err, context.Canceled):
		c.failures = append(c.failures, fmt.Errorf("%s: %w", page, err))
	}
}
