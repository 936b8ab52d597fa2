package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestCrawlFindsEachPageOnceWithinTheLimit(t *testing.T) {
	var out, progress strings.Builder
	began := time.Now()
	require.NoError(t, run(t.Context(), settings{hosts: 3, pages: 50, atOnce: 2}, &out, &progress))

	// On each host five pages fail once, one is busy once, and one is gone.
	assert.Contains(t, out.String(), "150 pages, 18 retries and 3 failures")
	assert.Regexp(t, `(http://127\.0\.0\.1:\d+ saw 57 requests, at most [12] at once\n){3}(failed: .*/gone: 404 Not Found\n){3}$`, out.String())
	assert.GreaterOrEqual(t, time.Since(began), time.Second, "Retry-After was ignored")
	assert.Regexp(t, `pages +\d+% .*\(\d+/\d+\)`, progress.String())
}

func TestRateOfAHost(t *testing.T) {
	began := time.Now()
	require.NoError(t, run(t.Context(), settings{hosts: 1, pages: 5, atOnce: 4, perSecond: 10}, io.Discard, io.Discard))
	assert.GreaterOrEqual(t, time.Since(began), 500*time.Millisecond, "six requests came too fast")
}

func crawlOne(ctx context.Context, t *testing.T, each limits, handler http.HandlerFunc) (*findings, error) {
	t.Helper()
	server := httptest.NewServer(handler)
	defer server.Close()
	root, err := url.Parse(server.URL + "/")
	require.NoError(t, err)
	return crawl(ctx, []*url.URL{root}, each, progressbar.DefaultSilent(1))
}

func TestCrawlStaysOnItsHosts(t *testing.T) {
	other := startSite(1, 1)
	defer other.close()
	found, err := crawlOne(t.Context(), t, limits{atOnce: 1}, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/away" {
			http.Redirect(w, r, other.roots()[0].String(), http.StatusFound)
			return
		}
		_, _ = fmt.Fprintf(w, `<a href="%s"></a><a href="/away"></a><a href="#top"></a><a href="%%"></a>`, other.roots()[0])
	})
	require.NoError(t, err)
	assert.Equal(t, &findings{pages: 2}, found)
	requests, _ := other[0].load()
	assert.Zero(t, requests)
}

func TestCancellationStopsTheCrawl(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	found, err := crawlOne(ctx, t, limits{atOnce: 1}, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			cancel()
			<-r.Context().Done()
		}
		_, _ = io.WriteString(w, `<a href="/1"></a><a href="/2"></a><a href="/3"></a>`)
	})
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, &findings{pages: 1}, found)
}

func TestBadFlags(t *testing.T) {
	for want, s := range map[string]settings{"-hosts must": {}, "PerSecond is -1": {1, 1, limits{1, -1}}} {
		assert.ErrorContains(t, run(t.Context(), s, io.Discard, io.Discard), want)
	}
}
