package executor

import (
	"sync"
	"sync/atomic"

	"github.com/heddle/heddle/internal/task"
)

// Most keys come and go with one task. The table has so many shards that such a
// key usually finds a slot in one, and then costs no map and no allocation.
const (
	keyShards = 512
	keySlots  = 4
)

type keyTable struct {
	shards atomic.Pointer[[keyShards]keyShard] // made for the first key
}

// keyShard fills one cache line.
type keyShard struct {
	mu    sync.Mutex
	tags  [keySlots]uint16 // 0: the slot is free, and may have a blank key to use again
	slots [keySlots]*key
	more  map[string]*key
	most  int
}

func tagOf(spec *task.Spec) uint16 { return uint16(spec.KeyHash>>16) | 1 }

// lock returns the key of spec, or nil, and its shard, locked.
func (kt *keyTable) lock(spec *task.Spec) (*key, *keyShard) {
	if kt.shards.Load() == nil {
		kt.shards.CompareAndSwap(nil, new([keyShards]keyShard))
	}
	shard := &kt.shards.Load()[spec.KeyHash%keyShards]
	shard.mu.Lock()
	return shard.find(spec), shard
}

// each visits every shard under its lock.
func (kt *keyTable) each(visit func(*keyShard)) {
	shards := kt.shards.Load()
	for i := 0; shards != nil && i < keyShards; i++ {
		shard := &shards[i]
		shard.mu.Lock()
		visit(shard)
		shard.mu.Unlock()
	}
}

func (kt *keyTable) awaitSubmitters() { kt.each(func(*keyShard) {}) }

func (kt *keyTable) count() (n int) {
	kt.each(func(s *keyShard) {
		n += len(s.more)
		for _, tag := range s.tags {
			n += int(tag & 1)
		}
	})
	return n
}

// collect appends the tasks in the backlogs to found.
func (kt *keyTable) collect(found []*task.Task) []*task.Task {
	add := func(k *key) {
		for i := 0; k != nil && i < k.backlog.Len(); i++ {
			found = append(found, k.backlog.At(i))
		}
	}
	kt.each(func(s *keyShard) {
		for _, k := range s.slots {
			add(k)
		}
		for _, k := range s.more {
			add(k)
		}
	})
	return found
}

// The methods of keyShard need its mu.

func (s *keyShard) find(spec *task.Spec) *key {
	for slot, tag := range s.tags {
		if tag == tagOf(spec) && s.slots[slot].name == spec.Key {
			return s.slots[slot]
		}
	}
	if s.more == nil {
		return nil
	}
	return s.more[spec.Key]
}

func (s *keyShard) add(spec *task.Spec) *key {
	for slot, tag := range s.tags {
		if tag == 0 {
			if s.slots[slot] == nil {
				s.slots[slot] = newKey(s)
			}
			s.tags[slot], s.slots[slot].name = tagOf(spec), spec.Key
			return s.slots[slot]
		}
	}
	if s.more == nil {
		s.more = make(map[string]*key)
	}
	k := newKey(s)
	k.name, s.more[spec.Key] = spec.Key, k
	s.most = max(s.most, len(s.more))
	return k
}

// remove takes out k, which has no tasks, unless that has been done.
func (s *keyShard) remove(k *key) {
	for slot := range s.slots {
		if s.slots[slot] == k {
			if s.tags[slot] = 0; k.isReusable() {
				k.name = ""
			} else {
				s.slots[slot] = nil
			}
			return
		}
	}
	if s.more[k.name] == k {
		delete(s.more, k.name)
		if s.more = shrunk(s.more, &s.most); len(s.more) == 0 {
			s.more, s.most = nil, 0
		}
	}
}
