package executor

import (
	"hash/maphash"
	"sync"
	"sync/atomic"

	"github.com/heddle/heddle/internal/task"
)

// Most keys come and go with one task. The table has so many shards that such a
// key usually has one to itself, and then costs one cache line and no allocation.
const keyShards = 256

// smallMap is how many entries fit in the least memory that a map takes.
const smallMap = 8

type keyTable struct {
	seed   maphash.Seed
	shards atomic.Pointer[[keyShards]keyShard] // made for the first key
}

type keyShard struct {
	mu    sync.Mutex
	first *key
	more  map[string]*key
	most  int
	spare *key
	_     [24]byte
}

// lock returns the key with this name, or nil, and its shard, locked.
func (kt *keyTable) lock(name string) (*key, *keyShard) {
	if kt.shards.Load() == nil {
		kt.shards.CompareAndSwap(nil, new([keyShards]keyShard))
	}
	shard := &kt.shards.Load()[maphash.String(kt.seed, name)%keyShards]
	shard.mu.Lock()
	return shard.find(name), shard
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
		if n += len(s.more); s.first != nil {
			n++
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
		add(s.first)
		for _, k := range s.more {
			add(k)
		}
	})
	return found
}

// The methods of keyShard need its mu.

func (s *keyShard) find(name string) *key {
	if s.first != nil && s.first.name == name {
		return s.first
	}
	return s.more[name]
}

func (s *keyShard) add(name string) *key {
	k := s.spare
	if s.spare = nil; k == nil {
		k = &key{shard: s}
		k.holders = k.firstHolder[:0]
	}
	k.name = name
	if s.first == nil {
		s.first = k
		return k
	}
	if s.more == nil {
		s.more = make(map[string]*key)
	}
	s.more[name] = k
	s.most = max(s.most, len(s.more))
	return k
}

// remove takes out k, which has no tasks, unless that has been done.
func (s *keyShard) remove(k *key) {
	switch {
	case s.first == k:
		s.first = nil
	case s.more[k.name] == k:
		delete(s.more, k.name)
		if s.more = shrunk(s.more, &s.most); len(s.more) == 0 && s.most > smallMap {
			s.more, s.most = nil, 0
		}
	default:
		return
	}
	// Only a key that has held a task back can be known to a timer or a ticket.
	if k.departures.Load() == 0 && cap(k.holders) == 1 {
		k.name, s.spare = "", k
	}
}
