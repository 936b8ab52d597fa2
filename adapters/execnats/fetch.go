package execnats

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
)

// A worker has many lanes and one amount of room. Pulls that wait on every lane
// could bring more than fits, and pulls that do not wait would have to poll.
// So there are two requests:
//
//   - A pull asks the most urgent ready lane for as many tasks as there is room
//     for, and does not wait. One is under way at a time.
//   - A bell waits on a lane that a pull found empty, and asks for one byte. As
//     soon as a task is due, the server answers that it would not fit, and
//     keeps it. The lane is then ready again.
//
// They are sent by hand, because Consumer.Fetch hides that answer, and drops a
// task that arrives after it has given up.

const (
	pullTimeout = 2 * time.Second
	bellTimeout = 3 * time.Second
	// maxUnsettled bounds the tasks that have run and are not acknowledged yet.
	maxUnsettled = 4096
)

// pull is the request that is under way.
type pull struct {
	lane  *lane // nil: there is none
	reply string
	left  int
	ends  time.Time
}

// request is a pull or a bell, ready to be sent outside the lock.
type request struct{ subject, reply, body string }

// plan returns the requests to send now. The caller holds w.mu.
func (w *Worker) plan(now time.Time, requests []request) []request {
	if w.pull.lane != nil && now.After(w.pull.ends) {
		w.pull.lane.ready, w.pull = false, pull{}
	}
	if w.stopping.Err() != nil {
		return requests
	}
	var best *lane
	for _, l := range w.lanes {
		switch {
		case l.ready && (best == nil || l.before(best)):
			best = l
		case !l.ready && now.After(l.bellEnds):
			delete(w.bells, l.bell)
			l.bell, l.bellEnds = w.newReply(), now.Add(bellTimeout+time.Second)
			w.bells[l.bell] = l
			requests = append(requests, request{l.pulls, l.bell, fmt.Sprintf(`{"batch":1,"max_bytes":1,"expires":%d}`, bellTimeout)})
		}
	}
	workers := w.executor.Workers()
	room := min(workers-w.occupied, maxUnsettled-w.unsettled)
	if best == nil || room <= 0 || w.pull.lane != nil {
		return requests
	}
	w.pull = pull{lane: best, reply: w.newReply(), left: room, ends: now.Add(pullTimeout)}
	best.lastPull = w.requests
	body := fmt.Sprintf(`{"batch":%d,"max_bytes":%d,"no_wait":true}`, room, w.fleet.pullBytes())
	return append(requests, request{best.pulls, w.pull.reply, body})
}

func (w *Worker) newReply() string {
	w.requests++
	return w.inbox + "." + strconv.FormatUint(w.requests, 36)
}

// receive takes a task, or the server's answer to a request.
func (w *Worker) receive(msg *nats.Msg) {
	meta, notTask := msg.Metadata()
	w.mu.Lock()
	defer w.mu.Unlock()
	defer w.wake()
	if notTask != nil {
		w.answered(msg.Subject, msg.Header.Get("Status"), msg.Header.Get("Description"))
		return
	}
	if w.pull.left--; w.pull.left <= 0 {
		w.pull = pull{}
	}
	// A task comes a second time if a keep-alive was lost. An ack for its first
	// delivery is as good, but a nak must be for the newest.
	if d := w.held[meta.Sequence.Stream]; d != nil {
		d.newest = msg
		return
	}
	d := &delivery{worker: w, msg: msg, newest: msg, sequence: meta.Sequence.Stream, count: meta.NumDelivered, arrivedAt: w.ticks}
	w.held[d.sequence] = d
	w.occupied++
	w.arrived = append(w.arrived, d)
}

func (w *Worker) answered(reply, status, description string) {
	const timedOut, conflict, noResponders = "408", "409", "503"
	tooBig := status == conflict && strings.Contains(description, "MaxBytes")
	if l := w.bells[reply]; l != nil {
		l.ready, l.missing = tooBig, status == noResponders
		l.bellEnds = time.Time{}
		if !tooBig && status != timedOut { // there is no leader, or no consumer
			l.bellEnds = time.Now().Add(w.tick())
		}
		return
	}
	// In a cluster "Batch Completed" overtakes the tasks, so they are counted.
	if reply == w.pull.reply && description != "Batch Completed" {
		w.pull.lane.ready, w.pull = tooBig, pull{}
	}
}

// fetch is the worker's main loop. It ends when the worker is stopping and
// holds nothing, or has been abandoned.
func (w *Worker) fetch() {
	ticker := time.NewTicker(w.tick())
	defer ticker.Stop()
	var (
		requests []request
		arrived  []*delivery
	)
	for {
		w.mu.Lock()
		requests = w.plan(time.Now(), requests[:0])
		arrived, w.arrived = w.arrived, arrived[:0]
		drained := w.stopping.Err() != nil && len(w.held) == 0 && w.pull.lane == nil
		w.mu.Unlock()
		if drained {
			return
		}
		for _, r := range requests {
			// A request that is not sent times out, like one that is lost.
			_ = w.fleet.conn.PublishRequest(r.subject, r.reply, []byte(r.body))
		}
		for _, d := range arrived {
			d.open()
		}
		clear(arrived)
		select {
		case <-w.woken:
		case <-ticker.C:
		case <-w.life.Done():
			return
		}
	}
}

func (w *Worker) wake() { signal(w.woken) }
