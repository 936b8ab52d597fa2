package main

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

// asService, as the first argument, makes the test binary run main. So the
// service is a real process, and has the race detector when the tests do.
const asService = "as-service"

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == asService {
		os.Args = os.Args[1:]
		main()
		return
	}
	goleak.VerifyTestMain(m)
}

// service is the running example.
type service struct {
	*process
	url, admin    string
	config, store string
}

// startService exports traces to j, or nowhere if j is nil.
func startService(t *testing.T, j *jaeger, config string, args ...string) *service {
	dir := t.TempDir()
	s := &service{config: filepath.Join(dir, "heddle.yaml"), store: filepath.Join(dir, "orders.txt")}
	s.configure(t, config)
	env := []string{"OTEL_SDK_DISABLED=true"}
	if j != nil {
		env = []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + j.otlp, "OTEL_SERVICE_NAME=orders"}
	}
	self, err := os.Executable()
	require.NoError(t, err)
	s.process = start(t, env, self,
		append([]string{asService, "-config", s.config, "-store", s.store, "-listen", "127.0.0.1:0", "-admin-port", "0"}, args...)...)

	urls := make(map[string]string)
	s.await(t, "both servers", func() bool {
		for _, line := range s.lines(t, "listening") {
			urls[line.Server] = "http://" + line.Address
		}
		return len(urls) == 2
	})
	s.url, s.admin = urls["orders"], urls["admin"]
	return s
}

// configure replaces the config file by a rename, as editors do.
func (s *service) configure(t *testing.T, config string) {
	require.NoError(t, os.WriteFile(s.config+".new", []byte(config), 0o600))
	require.NoError(t, os.Rename(s.config+".new", s.config))
}

func exampleConfig(t *testing.T) string {
	config, err := os.ReadFile("heddle.yaml")
	require.NoError(t, err)
	return string(config)
}

type logLine struct {
	Msg, Server, Address, Task string
	TraceID                    string `json:"trace_id"`
}

// lines returns the log lines so far that have this message.
func (s *service) lines(t *testing.T, message string) (lines []logLine) {
	for text := range bytes.Lines(s.output(t)) {
		var line logLine
		if json.Unmarshal(text, &line) == nil && line.Msg == message {
			lines = append(lines, line)
		}
	}
	return lines
}

func (s *service) order(ctx context.Context, customer, item string) (response, error) {
	query := url.Values{"customer": {customer}, "item": {item}}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url+"/orders?"+query.Encode(), nil)
	if err != nil {
		return response{}, err
	}
	return send(request)
}

func (s *service) mustOrder(t *testing.T, item string, status int) response {
	answer, err := s.order(t.Context(), "mill", item)
	require.NoError(t, err)
	require.Equal(t, status, answer.status, answer.body)
	return answer
}

func (s *service) adminPage(t *testing.T, path string) string {
	page, err := get(s.admin + path)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, page.status, page.body)
	return page.body
}

// stored returns the IDs of the store's records of one kind.
func (s *service) stored(t *testing.T, kind string) (ids []string) {
	records, err := os.ReadFile(s.store)
	require.NoError(t, err)
	for record := range strings.Lines(string(records)) {
		if fields := strings.Fields(record); len(fields) > 1 && fields[0] == kind {
			ids = append(ids, fields[1])
		}
	}
	return ids
}
