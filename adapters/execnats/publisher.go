package execnats

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// publisher sends messages to streams, and waits for the server to store each.
//
// jetstream's Publish sits out its timeout when the connection breaks. Both it
// and PublishAsync make a timer and channels for each message, and decode each
// answer by reflection, which costs about a tenth of a tiny task.
type publisher struct {
	conn  *nats.Conn
	inbox string
	idle  sync.Pool // of *slot

	mu    sync.Mutex
	slots map[string]*slot // by reply subject; nil once the fleet is closed
	sent  uint64
}

// slot carries one message at a time. Each has a reply subject of its own, so
// that a late answer is never taken for that of the next.
type slot struct {
	msg    nats.Msg
	answer chan *nats.Msg // nil means that the connection broke
	timer  *time.Timer
}

func newPublisher(conn *nats.Conn) (*publisher, error) {
	p := &publisher{conn: conn, inbox: conn.NewInbox() + ".", slots: make(map[string]*slot)}
	_, err := conn.Subscribe(p.inbox+"*", func(msg *nats.Msg) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if s := p.slots[msg.Subject]; s != nil {
			s.give(msg)
		}
	})
	return p, err
}

func (s *slot) give(answer *nats.Msg) {
	select {
	case s.answer <- answer:
	default:
	}
}

// watch fails the waiting messages at each break, and for good when life ends.
func (p *publisher) watch(life context.Context) {
	breaks := p.conn.StatusChanged(nats.RECONNECTING, nats.CLOSED)
	for closed := false; !closed; {
		select {
		case <-breaks:
		case <-life.Done():
			closed = true
		}
		p.mu.Lock()
		for _, s := range p.slots {
			s.give(nil)
		}
		if closed {
			p.slots = nil
		}
		p.mu.Unlock()
	}
}

// send returns the message's sequence. header alternates names and values.
func (p *publisher) send(subject string, data []byte, header []string) (sequence uint64, err error) {
	s := p.take()
	if s == nil {
		return 0, ErrClosed
	}
	defer p.put(s)
	s.msg.Subject, s.msg.Data = subject, data
	for i := 0; i < len(header); i += 2 {
		s.msg.Header.Set(header[i], header[i+1])
	}
	if err := p.conn.PublishMsg(&s.msg); err != nil {
		return 0, err
	}
	s.timer.Reset(requestTimeout)
	select {
	case answer := <-s.answer:
		return sequenceIn(answer)
	case <-s.timer.C:
		return 0, nats.ErrTimeout
	}
}

func (p *publisher) take() *slot {
	s, _ := p.idle.Get().(*slot)
	if s == nil {
		s = &slot{msg: nats.Msg{Header: nats.Header{}}, answer: make(chan *nats.Msg, 1), timer: time.NewTimer(requestTimeout)}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.slots == nil {
		return nil
	}
	p.sent++
	s.msg.Reply = p.inbox + strconv.FormatUint(p.sent, 36)
	p.slots[s.msg.Reply] = s
	return s
}

func (p *publisher) put(s *slot) {
	p.mu.Lock()
	delete(p.slots, s.msg.Reply)
	p.mu.Unlock()
	s.timer.Stop()
	s.msg.Data = nil
	clear(s.msg.Header)
	if len(s.answer) == 0 {
		p.idle.Put(s)
	}
}

func sequenceIn(answer *nats.Msg) (uint64, error) {
	switch {
	case answer == nil:
		return 0, nats.ErrDisconnected
	case len(answer.Data) == 0:
		return 0, jetstream.ErrNoStreamResponse
	}
	// A plain success ends in its sequence, and a failure has the sequence 0.
	_, digits, _ := bytes.Cut(answer.Data, []byte(`,"seq":`))
	if sequence, _ := strconv.ParseUint(string(bytes.TrimSuffix(digits, []byte("}"))), 10, 64); sequence != 0 {
		return sequence, nil
	}
	var ack struct {
		jetstream.PubAck
		Error *jetstream.APIError `json:"error"`
	}
	err := json.Unmarshal(answer.Data, &ack)
	switch {
	case ack.Error != nil:
		return 0, ack.Error
	case err != nil || ack.Stream == "":
		return 0, fmt.Errorf("%w: %.100q", jetstream.ErrInvalidJSAck, answer.Data)
	}
	return ack.Sequence, nil
}
