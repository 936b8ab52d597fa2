package execdebug

import (
	"context"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/periodic"
)

// findChromium looks where tools/debug.mk does.
func findChromium(t *testing.T) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("no Chromium on PATH")
	return ""
}

// browse opens the page, lets it run for 2.5 s of the browser's own clock, which
// stands still during requests, and returns what Chromium prints.
func browse(t *testing.T, page http.Handler, flags ...string) string {
	chromium := findChromium(t)
	mux := http.NewServeMux()
	mux.Handle("/debug/heddle", page)
	mux.HandleFunc("/", func(_ http.ResponseWriter, req *http.Request) { t.Errorf("the page asked for %s", req.URL) })
	server := httptest.NewServer(mux)
	defer server.Close()

	flags = append(flags, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--user-data-dir="+t.TempDir(), "--virtual-time-budget=2500", "--enable-logging=stderr")
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // Chromium does not start as root without it
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, chromium, append(flags, server.URL+"/debug/heddle")...) //nolint:gosec // The test's own arguments.
	var log strings.Builder
	command.Stderr = &log
	output, err := command.Output()
	require.NoError(t, err, log.String())
	assert.NotContains(t, log.String(), ":CONSOLE", "a script failed, or the content policy refused something")
	return string(output)
}

// part returns the element of dom with this tag and ID.
func part(t *testing.T, dom, tag, id string) string {
	found := regexp.MustCompile(`(?s)<` + tag + ` id="` + id + `".*?</` + tag + `>`).FindString(dom)
	require.NotEmpty(t, found, id)
	return found
}

// hold posts a task that runs until shutdown, and waits for its start.
func (f *fixture) hold(name string, opts ...executor.Option) {
	started := make(chan struct{})
	f.post(name, func(ctx context.Context) error {
		close(started)
		return forever(ctx)
	}, opts...)
	<-started
}

func TestBrowserShowsHTMLAsText(t *testing.T) {
	markup := func(where string) string {
		return "</td><img src=/leak onerror=alert(1)><script>alert(2)</script>" + where
	}
	f := newFixture(t, executor.Config{Name: markup("executor"), Workers: 4})
	f.post(markup("failed"), taking(0, errors.New(markup("error"))))
	f.post("bomb", func(context.Context) error { panic(markup("panic")) })
	f.waitIdle()
	f.hold(markup("task"), executor.WithKey(markup("key")))
	job, err := periodic.Start(f.ex, periodic.Every(time.Hour), forever, periodic.WithTaskOptions(executor.WithName(markup("job"))))
	require.NoError(t, err)
	require.NoError(t, f.monitor.WatchJob(job))
	f.monitor.recordOf(f.ex.Name()).sample(time.Now(), time.Second)

	dom := browse(t, f.monitor, "--dump-dom")
	assert.Contains(t, part(t, dom, "nav", "tabs"), ">"+html.EscapeString(markup("executor"))+"<")
	for section, texts := range map[string][]string{
		"workers": {"task", "key"}, "oldest": {"task", "key"}, "failures": {"failed", "error", "panic"}, "jobs": {"job"},
	} {
		for _, text := range texts {
			assert.Contains(t, part(t, dom, "section", section), html.EscapeString(markup(text))+"<")
		}
	}
	// Older browsers print the brackets in an attribute as they are.
	outsideTitles := regexp.MustCompile(`(?s) title=".*?"`).ReplaceAllString(dom, "")
	assert.NotContains(t, outsideTitles, "<img")
	assert.NotContains(t, outsideTitles, "<script>")

	assert.Contains(t, part(t, dom, "dl", "config"), "affinity_then_least_loaded")
	assert.Equal(t, 3, strings.Count(part(t, dom, "section", "workers"), ">idle<"))
	for _, chart := range []string{"throughput", "depth", "wait"} {
		assert.Regexp(t, `class="line main" d="M[\d.]+,[\d.]+[hL]`, part(t, dom, "section", chart))
	}
	assert.Contains(t, part(t, dom, "span", "status"), "Updated")
}

func TestBrowserPagesAThousandWorkersAndStaysLive(t *testing.T) {
	f := newFixture(t, executor.Config{Workers: 1000})
	for id := 900; id > 0; id-- {
		f.hold(fmt.Sprint("fetch-", id), executor.WithAffinity(id))
	}
	// One more task starts after each look.
	dom := browse(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		f.monitor.ServeHTTP(w, req)
		if req.URL.Query().Has("format") {
			f.hold("late")
		}
	}), "--dump-dom")

	assert.Contains(t, part(t, dom, "dl", "totals"), "902 / 1,000", "the third look is on the page")
	workers := part(t, dom, "section", "workers")
	assert.Contains(t, workers, "1–10 of 1,000")
	assert.Contains(t, workers, "idle <b>98</b>")
	assert.Equal(t, 11, strings.Count(workers, "<tr>"))
	assert.Equal(t, ">fetch-900<", regexp.MustCompile(`>fetch-\d+<`).FindString(workers), "the oldest task is first")
}

// useControls works the page as a reader would, and notes the first row after each step.
const useControls = `
setTimeout(() => {
  const seen = [];
  const note = () => seen.push(find("#workers td").textContent + " in " + find("#pager span").textContent);
  const enter = (control, value, event) => { find(control).value = value; find(control).dispatchEvent(new Event(event)); note(); };
  enter("#order", "id", "change");
  find("#next").click(); note();
  enter("#filter", "NEEDLE", "input");
  const map = find("#map canvas"), { left, top } = map.getBoundingClientRect();
  map.dispatchEvent(new MouseEvent("click", { clientX: left + 3, clientY: top + 3 })); note();
  document.title = seen.join("; ");
}, 500);`

func TestBrowserFindsAWorkerAmongAThousand(t *testing.T) {
	f := newFixture(t, executor.Config{Workers: 1000})
	f.hold("needle", executor.WithAffinity(777))
	dom := browse(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		f.monitor.ServeHTTP(w, req)
		if req.URL.Query().Get("asset") == "page.js" {
			_, _ = fmt.Fprint(w, useControls)
		}
	}), "--dump-dom")
	assert.Equal(t, "<title>1 in 1–10 of 1,000; 11 in 11–20 of 1,000; 777 in 1–1 of 1; 1 in 1–1 of 1<",
		regexp.MustCompile(`<title>.*?<`).FindString(dom))
}

func TestBrowserSaysWhenTheServerIsGone(t *testing.T) {
	f := newFixture(t, executor.Config{})
	page := http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if !req.URL.Query().Has("format") {
			f.monitor.ServeHTTP(w, req)
		}
	})
	assert.Contains(t, part(t, browse(t, page, "--dump-dom"), "span", "status"), "Not updating")
}
