package execnats

import (
	"context"
	"math"
	"runtime"
	"sync"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// outbox publishes for all of a fleet's goroutines, in bursts. Left to itself
// the connection makes a system call for nearly every message, since Go runs
// its flusher as soon as a publisher waits, and the server does likewise.
type outbox struct {
	woken chan struct{}

	mu     sync.Mutex
	queue  []*nats.Msg
	writes map[*nats.Msg]*write // queued or unanswered; nil once closed
}

// write is one try to store a message.
type write struct {
	msg      nats.Msg
	answered sync.WaitGroup
	sequence uint64
	err      error
}

func newOutbox() *outbox {
	return &outbox{woken: make(chan struct{}, 1), writes: make(map[*nats.Msg]*write)}
}

// options make a JetStream client answer each of o's writes.
func (o *outbox) options() []jetstream.JetStreamOpt {
	return []jetstream.JetStreamOpt{
		jetstream.WithPublishAsyncTimeout(requestTimeout),
		// Each write has a goroutine waiting for it, which is limit enough.
		jetstream.WithPublishAsyncMaxPending(math.MaxInt),
		jetstream.WithPublishAsyncAckHandler(func(_ jetstream.JetStream, msg *nats.Msg, ack *jetstream.PubAck) {
			o.answer(msg, ack.Sequence, nil)
		}),
		jetstream.WithPublishAsyncErrHandler(func(_ jetstream.JetStream, msg *nats.Msg, err error) { o.answer(msg, 0, err) }),
	}
}

// send returns the server's answer to one try.
func (o *outbox) send(subject string, data []byte, header nats.Header) (sequence uint64, err error) {
	w := &write{msg: nats.Msg{Subject: subject, Data: data, Header: header}}
	w.answered.Add(1)
	o.mu.Lock()
	if o.writes == nil {
		o.mu.Unlock()
		return 0, ErrClosed
	}
	o.queue, o.writes[&w.msg] = append(o.queue, &w.msg), w
	o.mu.Unlock()
	signal(o.woken)
	w.answered.Wait()
	return w.sequence, w.err
}

func (o *outbox) answer(msg *nats.Msg, sequence uint64, err error) {
	o.mu.Lock()
	w := o.writes[msg]
	delete(o.writes, msg)
	o.mu.Unlock()
	if w != nil {
		w.sequence, w.err = sequence, err
		w.answered.Done()
	}
}

// run publishes until life ends, and then fails the writes that are left.
func (o *outbox) run(life context.Context, js jetstream.JetStream) {
	defer o.close()
	once := []jetstream.PublishOpt{jetstream.WithRetryAttempts(0)}
	var burst []*nats.Msg
	for {
		select {
		case <-o.woken:
		case <-life.Done():
			return
		}
		burst = o.take(burst[:0])
		for _, msg := range burst {
			// Not PublishMsg, which sits out its timeout when the connection breaks.
			if _, err := js.PublishMsgAsync(msg, once...); err != nil {
				o.answer(msg, 0, err)
			}
		}
		clear(burst)
	}
}

// take swaps the queue for spare. If several goroutines are writing, it first
// lets those that are ready to run add theirs. A lone write never waits.
func (o *outbox) take(spare []*nats.Msg) (burst []*nats.Msg) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.writes) > 1 {
		o.mu.Unlock()
		runtime.Gosched()
		o.mu.Lock()
	}
	burst, o.queue = o.queue, spare
	return burst
}

func (o *outbox) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, w := range o.writes {
		w.err = ErrClosed
		w.answered.Done()
	}
	o.queue, o.writes = nil, nil
}

// signal wakes the goroutine that waits on woken, which has room for one.
func signal(woken chan<- struct{}) {
	select {
	case woken <- struct{}{}:
	default:
	}
}
