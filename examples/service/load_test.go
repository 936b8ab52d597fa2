package main

import (
	"encoding/json"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// load is clients that order until the service no longer answers.
type load struct {
	clients sync.WaitGroup

	mu       sync.Mutex
	accepted []string
	refused  int
}

func (l *load) run(t *testing.T, s *service) {
	const most = 2000
	for range most {
		answer, err := s.order(t.Context(), "mill", "yarn")
		if err != nil {
			return
		}
		l.note(t, answer)
	}
}

func (l *load) note(t *testing.T, answer response) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if answer.status == http.StatusServiceUnavailable {
		l.refused++
		return
	}
	var o order
	if assert.Equal(t, http.StatusAccepted, answer.status) && assert.NoError(t, json.Unmarshal([]byte(answer.body), &o)) {
		l.accepted = append(l.accepted, o.ID)
	}
}

func (l *load) hasFilled(backlog int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.refused > 0 && len(l.accepted) >= backlog
}

// One customer's orders are saved one at a time, more slowly than they arrive.
// The signal comes when that backlog is full, with further requests under way.
func TestSIGTERMUnderLoadLosesNoAcceptedOrder(t *testing.T) {
	s := startService(t, nil, "executors: {io: {workers: 16, queue_capacity: 8, when_full: reject}}",
		"-supplier-latency", "1ms", "-store-latency", "250ms", "-flush-every", "1h")
	l := new(load)
	t.Cleanup(l.clients.Wait)
	for range 8 {
		l.clients.Go(func() { l.run(t, s) })
	}
	s.await(t, "a full backlog", func() bool { return l.hasFilled(8) })
	s.terminate(t)
	l.clients.Wait()

	// A request that the server cuts off may be saved without an answer.
	orders := s.stored(t, "order")
	require.Subset(t, orders, l.accepted)
	if len(s.lines(t, "cutting off the last requests")) == 0 {
		assert.ElementsMatch(t, l.accepted, orders)
	}
	assert.ElementsMatch(t, orders, s.stored(t, "receipt"))
}
