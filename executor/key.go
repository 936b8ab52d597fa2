package executor

import (
	"container/list"
	"time"

	"github.com/heddle/heddle/internal/ring"
	"github.com/heddle/heddle/internal/task"
)

// key is a key that has tasks. It is under its shard's mu. It fills two cache
// lines, and a task that finds it free writes only to the first.
type key struct {
	name           string
	holders        []*task.Task // let through, and not ended
	firstHolder    [1]*task.Task
	starting       *task.Task // the holder that has not started
	waiting, limit int32      // held tasks, and the most holders

	backlog  ring.Ring[*task.Task] // held tasks, and some that have ended
	bound    int
	shard    *keyShard
	*waiters // nil until there is one
}

// waiters is what waits on a key besides its tasks. They find the key by its
// address, so a key that has had any is never used for another name.
type waiters struct {
	departures uint64 // from the backlog
	tickets    list.List
	timer      *time.Timer // set while the key waits for a token

	awaited  []*task.Task // held tasks that a task waits for
	wanted   task.State   // their flags, which pass to the tasks ahead of them
	watchdog *time.Timer
}

func newKey(shard *keyShard) *key {
	k := &key{shard: shard}
	k.holders = k.firstHolder[:0]
	return k
}

func (k *key) withWaiters() *waiters {
	if k.waiters == nil {
		k.waiters = new(waiters)
	}
	return k.waiters
}

func (k *key) hasRoom() bool { return int(k.waiting) < k.bound }

// depart counts a task out of the backlog.
func (k *key) depart() {
	if k.waiting--; k.waiters != nil {
		k.departures++
	}
}

func (k *key) hasTickets() bool { return k.waiters != nil && k.tickets.Len() > 0 }

func (k *key) isReusable() bool {
	return k.waiters == nil && cap(k.holders) == 1 && k.backlog.Cap() <= keyTurn
}

func (k *key) letThrough(t *task.Task) {
	k.starting = t
	k.holders = append(k.holders, t)
}

func (k *key) close() {
	if k.waiters != nil {
		for _, timer := range []*time.Timer{k.timer, k.watchdog} {
			if timer != nil {
				timer.Stop()
			}
		}
	}
	k.shard.remove(k)
}
