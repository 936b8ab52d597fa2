package execnats

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"
)

// A posted task that succeeds at once has an outcome that only a redelivery
// will ever read. So many share one write: a receipt lists their IDs, under a
// subject that the task's sequence leads to.
type receipt struct {
	Version   int      `json:"v"`
	Completed []string `json:"completed"`
}

// receiptLinger is how long a success waits for others to share its write.
const receiptLinger = 10 * time.Millisecond

// takesReceipt leaves out delayed tasks, which all come twice, and would all
// have to search.
func (d *delivery) takesReceipt() bool { return !d.hasAudience() && d.envelope.NotBefore.IsZero() }

// receipts are the successes that wait to be stored, by bucket.
type receipts struct {
	mu      sync.Mutex
	buckets map[uint64][]*delivery
}

func (r *receipts) add(d *delivery) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.buckets == nil {
		r.buckets = make(map[uint64][]*delivery)
		time.AfterFunc(receiptLinger, r.flush)
	}
	bucket := d.sequence / bucketSize
	r.buckets[bucket] = append(r.buckets[bucket], d)
}

func (r *receipts) flush() {
	r.mu.Lock()
	buckets := r.buckets
	r.buckets = nil
	r.mu.Unlock()
	for _, batch := range buckets {
		go batch[0].insist(func() error { return storeReceipt(batch) })
	}
}

func storeReceipt(batch []*delivery) error {
	w := batch[0].worker
	r := receipt{Version: version, Completed: make([]string, len(batch))}
	for i, d := range batch {
		r.Completed[i] = d.envelope.ID
	}
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if _, err := w.fleet.publish(w.life, w.fleet.layout.done(batch[0].sequence), data, nil); err != nil {
		return err
	}
	for _, d := range batch {
		err = d.ack()
	}
	return err
}

func (f *Fleet) findReceipt(ctx context.Context, id string, sequence uint64) (bool, error) {
	for from := uint64(1); ; {
		msg, err := f.next(ctx, f.outcomes, f.layout.done(sequence), from)
		if msg == nil {
			return false, err
		}
		var r receipt
		if json.Unmarshal(msg.Data, &r) == nil && slices.Contains(r.Completed, id) {
			return true, nil
		}
		from = msg.Sequence + 1
	}
}
