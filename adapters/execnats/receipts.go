package execnats

import (
	"context"
	"encoding/json/jsontext"
	"slices"
	"sync"
	"time"
)

// receipt is the outcome of many tasks that succeeded at once, in one write.
// Its subject follows from a task's sequence and, if the task is awaited, from
// its origin, whose feed reads it.
//
// The server cannot refuse a receipt for a task that has ended otherwise. So a
// task with an idempotency key, whose futures may be anywhere, takes none. Any
// other has one future at most, and the ending that was stored first counts.
type receipt struct {
	Version   int      `json:"v"`
	Completed []string `json:"completed"`
	// Values has the result of each task, if they are awaited.
	Values []jsontext.Value `json:"values,omitzero"`
}

// decodeReceipt returns an empty receipt for bad data.
func decodeReceipt(data []byte) (r receipt) {
	if decode(data, &r) != nil || r.Values != nil && len(r.Values) != len(r.Completed) {
		return receipt{}
	}
	return r
}

func (r receipt) ending(i int) ending {
	if r.Values == nil {
		return completed(nil)
	}
	return completed(r.Values[i])
}

// takesReceipt leaves out delayed tasks too, which all come twice, and would
// all have to search.
func (d *delivery) takesReceipt() bool { return d.route.key == noKey && d.envelope.NotBefore.IsZero() }

// fitsReceipt reports whether a whole bucket of such results fits in a message.
func (d *delivery) fitsReceipt() bool {
	const punctuation = len(`"",,`)
	return len(d.envelope.ID)+len(d.value)+punctuation <= d.worker.fleet.maxPayload/bucketSize
}

// shelf is what the tasks of one receipt have in common.
type shelf struct {
	origin string // "" for posted tasks
	bucket uint64
}

func shelfOf(id string, sequence uint64, awaited bool) shelf {
	s := shelf{bucket: sequence / bucketSize}
	if awaited {
		s.origin = originOf(id)
	}
	return s
}

func (d *delivery) shelf() shelf { return shelfOf(d.envelope.ID, d.sequence, d.envelope.Awaited) }

// receiptLinger is the longest that a success waits for others to share its
// write. One that is awaited waits only while earlier writes are under way.
const receiptLinger = 10 * time.Millisecond

// receipts are the successes that wait to be stored.
type receipts struct {
	mu      sync.Mutex
	shelves map[shelf][]*delivery
	timer   *time.Timer
	awaited bool // some of them are
	writing int
}

func (r *receipts) add(d *delivery) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.shelves == nil {
		r.shelves = make(map[shelf][]*delivery)
		r.timer = time.AfterFunc(receiptLinger, r.flush)
	}
	s := d.shelf()
	r.shelves[s] = append(r.shelves[s], d)
	if d.envelope.Awaited && !r.awaited {
		r.awaited = true
		r.hurry()
	}
}

// hurry cuts the linger short, if it is time to. The caller holds r.mu.
func (r *receipts) hurry() {
	if r.awaited && r.writing == 0 && r.timer.Stop() {
		go r.flush()
	}
}

func (r *receipts) flush() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.writing += len(r.shelves)
	for _, batch := range r.shelves {
		go r.store(batch)
	}
	r.shelves, r.awaited = nil, false
}

func (r *receipts) store(batch []*delivery) {
	stored := batch[0].insist(func() error { return storeReceipt(batch) })
	r.mu.Lock()
	r.writing--
	r.hurry()
	r.mu.Unlock()
	if stored {
		for _, d := range batch {
			_ = d.ack() // which cannot fail
		}
	}
}

func storeReceipt(batch []*delivery) error {
	w := batch[0].worker
	r := receipt{Version: version, Completed: make([]string, len(batch))}
	for i, d := range batch {
		r.Completed[i] = d.envelope.ID
		if d.envelope.Awaited {
			r.Values = append(r.Values, d.value)
		}
	}
	data, err := encode(r)
	if err == nil {
		_, err = w.fleet.publish(w.life, w.fleet.layout.receipt(batch[0].shelf()), data, nil)
	}
	return err
}

// findReceipt returns the ending that a receipt gives a task, or nil.
func (f *Fleet) findReceipt(ctx context.Context, id string, s shelf) (*ending, error) {
	for from := uint64(1); ; {
		msg, err := f.next(ctx, f.outcomes, f.layout.receipt(s), from)
		if msg == nil {
			return nil, err
		}
		r := decodeReceipt(msg.Data)
		if i := slices.Index(r.Completed, id); i >= 0 {
			e := r.ending(i)
			e.sequence = msg.Sequence
			return &e, nil
		}
		from = msg.Sequence + 1
	}
}
