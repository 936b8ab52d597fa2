package execdebug

import (
	"embed"
	"encoding/json"
	"net/http"
)

//go:embed assets
var assets embed.FS

// contentPolicy keeps the page from running or loading anything but its own
// files, whatever a task is named.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'self'"

// ServeHTTP serves the page, or with the query format=json its data. It ignores
// the path, so it can be mounted anywhere, and answers only GET and HEAD.
func (m *Monitor) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	header := w.Header()
	if req.Method != http.MethodGet && req.Method != http.MethodHead {
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "execdebug: the page is read-only; use GET", http.StatusMethodNotAllowed)
		return
	}
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Content-Security-Policy", contentPolicy)

	query := req.URL.Query()
	switch format := query.Get("format"); {
	case format == "json":
		header.Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(m.snapshot()) // it fails only when the client has gone
	case format != "":
		http.Error(w, "execdebug: unknown format; use format=json, or none for the page", http.StatusBadRequest)
	default:
		serveAsset(w, req, query.Get("asset"))
	}
}

// serveAsset names the types itself, as a host's MIME tables may be wrong.
func serveAsset(w http.ResponseWriter, req *http.Request, name string) {
	var contentType string
	switch name {
	case "":
		name, contentType = "page.html", "text/html"
	case "page.css":
		contentType = "text/css"
	case "page.js", "format.js", "chart.js", "workers.js":
		contentType = "text/javascript"
	case "icon.svg":
		contentType = "image/svg+xml"
	}
	content, err := assets.ReadFile("assets/" + name)
	if contentType == "" || err != nil {
		http.NotFound(w, req)
		return
	}
	w.Header().Set("Content-Type", contentType+"; charset=utf-8")
	_, _ = w.Write(content) //nolint:gosec // One of the embedded files above.
}
