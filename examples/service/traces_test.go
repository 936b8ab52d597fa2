package main

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The service flushes its spans as it stops, and this Jaeger stores them before
// it answers. So once the service has exited, there is nothing to wait for.
func TestTracesInJaeger(t *testing.T) {
	j := startJaeger(t)
	t.Run("order", func(t *testing.T) { testOrderTrace(t, j) })
	t.Run("failure", func(t *testing.T) { testFailureTrace(t, j) })
	t.Run("full", func(t *testing.T) { testFullTraces(t, j) })
}

const (
	request = "POST /orders"
	quotes  = request + " > get quotes"
	// unhurried has no timeout that a slow machine could reach.
	unhurried = "executors: {io: {workers: 8}}"
)

func testOrderTrace(t *testing.T, j *jaeger) {
	s := startService(t, j, unhurried, "-flush-every", "50ms")
	var ids []string
	for range 2 { // Each order takes a further run of the job to reach the file.
		ids = append(ids, s.mustOrder(t, "yarn", http.StatusAccepted).header.Get("Trace-Id"))
		s.await(t, "the periodic flush", func() bool { return len(s.stored(t, "receipt")) == len(ids) })
	}
	s.terminate(t)

	trace := j.trace(t, ids[0])
	// Whether a second worker joins the loop depends on the machine.
	tree := slices.DeleteFunc(trace.tree(), func(line string) bool { return line == request+" > screen order > screen order default completed" })
	assert.ElementsMatch(t, []string{
		request,
		quotes + " io completed",
		quotes + " > ask north io completed",
		quotes + " > ask south io completed",
		quotes + " > ask south > failed attempt failed ERROR",
		quotes + " > ask west io completed",
		request + " > screen order default completed",
		request + " > save order io completed",
	}, tree)
	assert.Equal(t, "2", trace.span(t, "ask south").Tags.get("heddle.task.attempt"))
	save := trace.span(t, "save order")
	for _, key := range []string{"heddle.task.id", "heddle.worker.id", "heddle.task.priority", "heddle.task.queue_wait"} {
		assert.NotEmpty(t, save.Tags.get(key), key)
	}

	var links []reference
	for _, receipt := range j.traces(t, "?service=orders&operation=send+receipt") {
		require.Equal(t, []string{"send receipt io completed"}, receipt.tree())
		links = append(links, receipt.Spans[0].References...)
	}
	assert.ElementsMatch(t, []reference{
		{"FOLLOWS_FROM", ids[0], save.SpanID},
		{"FOLLOWS_FROM", ids[1], j.trace(t, ids[1]).span(t, "save order").SpanID},
	}, links)

	runs := j.traces(t, "?service=orders&operation=flush+store")
	assert.GreaterOrEqual(t, len(runs), 2)
	for _, run := range runs {
		require.Len(t, run.Spans, 1)
		assert.Empty(t, run.Spans[0].References)
	}
}

func testFailureTrace(t *testing.T, j *jaeger) {
	s := startService(t, j, unhurried)
	id := s.mustOrder(t, "anvil", http.StatusNotFound).header.Get("Trace-Id")
	s.terminate(t)

	// Any supplier may be the first to say no.
	failures := s.lines(t, "task failed")
	require.NotEmpty(t, failures)
	assert.Equal(t, id, failures[0].TraceID)
	trace := j.trace(t, id)
	assert.Subset(t, trace.tree(), []string{quotes + " io failed ERROR", quotes + " > " + failures[0].Task + " io failed ERROR"})
	events := trace.span(t, failures[0].Task).Logs
	require.Len(t, events, 1)
	assert.Equal(t, `no such item: "anvil"`, events[0].Fields.get("exception.message"))
	assert.Empty(t, s.stored(t, "order"))
}

// No supplier answers, so a request of three tasks finds room for two.
func testFullTraces(t *testing.T, j *jaeger) {
	s := startService(t, j, "executors: {io: {workers: 1, queue_capacity: 1, when_full: reject}}", "-supplier-latency", "1h")
	refused := s.mustOrder(t, "yarn", http.StatusServiceUnavailable)
	s.terminate(t)

	assert.Equal(t, "1", refused.header.Get("Retry-After"))
	assert.Empty(t, s.stored(t, "order"))
	tree := j.trace(t, refused.header.Get("Trace-Id")).tree()
	assert.Contains(t, tree, quotes+" > ask north io cancelled")
	assert.Regexp(t, quotes+" > ask (south|west) io rejected ERROR", strings.Join(tree, "\n"))
	assert.NotEmpty(t, s.lines(t, "task rejected"))
}
