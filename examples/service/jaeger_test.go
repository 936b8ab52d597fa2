package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/internal/loopback"
)

var portBand = loopback.Band{First: 30_000, Size: 2_000}

// jaeger is the real Jaeger, built from tools/jaeger.
type jaeger struct{ query, otlp string }

func startJaeger(t *testing.T) *jaeger {
	// With -n, go tool builds the tool and prints its path.
	build := exec.CommandContext(t.Context(), "go", "-C", "../../tools/jaeger", "tool", "-n", "jaeger")
	build.Stderr = t.Output()
	path, err := build.Output()
	require.NoError(t, err, "building Jaeger")

	// Jaeger does not say which port its receiver got for port 0.
	ports := portBand.Free(t, 2)
	query, otlp := fmt.Sprint(ports[0]), fmt.Sprint(ports[1])
	p := start(t, []string{"JAEGER_QUERY_PORT=" + query, "JAEGER_OTLP_PORT=" + otlp},
		strings.TrimSpace(string(path)), "--config", "../../tools/jaeger/config.yaml")
	j := &jaeger{query: "http://127.0.0.1:" + query, otlp: "http://127.0.0.1:" + otlp}
	p.await(t, "Jaeger's ports", func() bool {
		_, queryErr := get(j.query + "/api/services")
		_, otlpErr := get(j.otlp)
		return queryErr == nil && otlpErr == nil
	})
	return j
}

// traces returns what Jaeger's API has at a path under /api/traces.
func (j *jaeger) traces(t *testing.T, path string) []storedTrace {
	response, err := get(j.query + "/api/traces" + path)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, response.status, response.body)
	var found struct{ Data []storedTrace }
	require.NoError(t, json.Unmarshal([]byte(response.body), &found))
	return found.Data
}

func (j *jaeger) trace(t *testing.T, id string) storedTrace {
	found := j.traces(t, "/"+id)
	require.Len(t, found, 1)
	return found[0]
}

type storedTrace struct{ Spans []storedSpan }

type storedSpan struct {
	TraceID, SpanID, OperationName string
	References                     []reference
	Tags                           tags
	Logs                           []struct{ Fields tags }
}

type reference struct{ RefType, TraceID, SpanID string }

type tags []struct {
	Key   string
	Value any
}

func (tags tags) get(key string) string {
	for _, tag := range tags {
		if tag.Key == key {
			return fmt.Sprint(tag.Value)
		}
	}
	return ""
}

// tree returns a line for each span: the names from the root down, then its
// executor, its status, and whether it is an error.
func (trace storedTrace) tree() (lines []string) {
	for _, span := range trace.Spans {
		line := []string{trace.path(span), span.Tags.get("heddle.executor"), span.Tags.get("heddle.status"), span.Tags.get("otel.status_code")}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(line, " ")), " "))
	}
	return lines
}

func (trace storedTrace) path(span storedSpan) string {
	for _, parent := range trace.Spans {
		if slices.Contains(span.References, reference{"CHILD_OF", parent.TraceID, parent.SpanID}) {
			return trace.path(parent) + " > " + span.OperationName
		}
	}
	return span.OperationName
}

func (trace storedTrace) span(t *testing.T, name string) storedSpan {
	for _, span := range trace.Spans {
		if span.OperationName == name {
			return span
		}
	}
	require.FailNow(t, "no span named "+name, "%q", trace.tree())
	return storedSpan{}
}
