package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"sync"
	"time"
)

// site is a few hosts, each a port on 127.0.0.1. The pages of a host are a
// binary tree, and each also links to its twin on the next host.
type site []*host

type host struct {
	server *httptest.Server
	next   *host
	pages  int

	mu                     sync.Mutex
	asked                  map[int]bool
	requests, active, peak int
}

const (
	latency = 20 * time.Millisecond
	// Of so many pages, one fails once, and one says once to come back later.
	flakyEvery, busyEvery = 10, 45
)

func startSite(hosts, pages int) site {
	s := make(site, hosts)
	for i := range s {
		s[i] = &host{pages: pages, asked: map[int]bool{}}
		mux := http.NewServeMux()
		mux.HandleFunc("GET /{page}", s[i].serve)
		s[i].server = httptest.NewUnstartedServer(mux)
	}
	for i, h := range s {
		h.next = s[(i+1)%hosts]
		h.server.Start()
	}
	return s
}

func (s site) roots() (roots []*url.URL) {
	for _, h := range s {
		roots = append(roots, h.page(1))
	}
	return roots
}

func (s site) close() {
	for _, h := range s {
		h.server.Close()
	}
}

func (h *host) page(number int) *url.URL {
	return &url.URL{Scheme: "http", Host: h.server.Listener.Addr().String(), Path: "/" + strconv.Itoa(number)}
}

func (h *host) serve(w http.ResponseWriter, r *http.Request) {
	page, err := strconv.Atoi(r.PathValue("page"))
	isFirst := h.work(page)
	switch {
	case err != nil || page < 1 || page > h.pages:
		http.NotFound(w, r)
	case isFirst && page%flakyEvery == 0:
		w.WriteHeader(http.StatusServiceUnavailable)
	case isFirst && page%busyEvery == 0:
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
	default:
		w.Header().Set("Content-Type", "text/html")
		for _, link := range []*url.URL{h.page(min(2*page, h.pages)), h.page(min(2*page+1, h.pages)), h.next.page(page), {Path: "/gone"}} {
			_, _ = fmt.Fprintf(w, "<a href=\"%s\">link</a>\n", link) // the client may have gone
		}
	}
}

// work takes a moment, and reports whether this is the first request for page.
func (h *host) work(page int) (isFirst bool) {
	h.mu.Lock()
	h.requests++
	h.active++
	h.peak = max(h.peak, h.active)
	h.mu.Unlock()

	time.Sleep(latency)

	h.mu.Lock()
	defer h.mu.Unlock()
	h.active--
	isFirst, h.asked[page] = !h.asked[page], true
	return isFirst
}

func (h *host) load() (requests, peak int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.requests, h.peak
}
