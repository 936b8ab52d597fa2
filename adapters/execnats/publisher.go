package execnats

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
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

	// writing is held while the queue is written, and guards each slot's err.
	writing sync.Mutex
	queue   []*slot
}

// slot carries one message at a time. Each has a reply subject of its own, so
// that a late answer is never taken for that of the next.
type slot struct {
	msg    nats.Msg
	answer chan *nats.Msg // nil means that it was not sent, or the connection broke
	err    error          // why it was not sent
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
	s, busy := p.take()
	if s == nil {
		return 0, ErrClosed
	}
	defer p.put(s)
	s.msg.Subject, s.msg.Data = subject, data
	for i := 0; i < len(header); i += 2 {
		s.msg.Header.Set(header[i], header[i+1])
	}
	p.write(s, busy)
	s.timer.Reset(requestTimeout)
	select {
	case answer := <-s.answer:
		if answer != nil {
			return sequenceIn(answer)
		}
		return 0, p.withdraw(s, nats.ErrDisconnected)
	case <-s.timer.C:
		return 0, p.withdraw(s, nats.ErrTimeout)
	}
}

// write queues s. The first in the queue lets the other senders run, and then
// writes for them all. Otherwise the connection makes a system call for each.
func (p *publisher) write(s *slot, busy bool) {
	p.writing.Lock()
	defer p.writing.Unlock()
	s.err = nil
	if p.queue = append(p.queue, s); len(p.queue) > 1 {
		return
	}
	if busy {
		p.writing.Unlock()
		runtime.Gosched()
		p.writing.Lock()
	}
	for _, s := range p.queue {
		if s.err = p.conn.PublishMsg(&s.msg); s.err != nil {
			s.give(nil)
		}
	}
	p.queue = p.queue[:0]
}

// withdraw makes sure that s is not written later, and says why it failed.
func (p *publisher) withdraw(s *slot, otherwise error) error {
	p.writing.Lock()
	defer p.writing.Unlock()
	p.queue = slices.DeleteFunc(p.queue, func(queued *slot) bool { return queued == s })
	return cmp.Or(s.err, otherwise)
}

// take also reports whether other messages are under way.
func (p *publisher) take() (s *slot, busy bool) {
	s, _ = p.idle.Get().(*slot)
	if s == nil {
		s = &slot{msg: nats.Msg{Header: nats.Header{}}, answer: make(chan *nats.Msg, 1), timer: time.NewTimer(requestTimeout)}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.slots == nil {
		return nil, false
	}
	p.sent++
	s.msg.Reply = p.inbox + strconv.FormatUint(p.sent, 36)
	p.slots[s.msg.Reply] = s
	return s, len(p.slots) > 1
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
