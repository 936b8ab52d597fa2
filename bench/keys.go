package main

import (
	"context"
	"fmt"
	"hash/maphash"
	"time"

	"github.com/heddle/heddle/executor"
)

// Task i has key number i % keyCount.
const keyCount = 1000

func keyNames() []string {
	keys := make([]string, keyCount)
	for i := range keys {
		keys[i] = fmt.Sprint("customer-", i)
	}
	return keys
}

// keyed is the workload whose tasks must run in order within each key. If slow
// is not nil, it is the work of the first key's tasks, and the time is that
// until the other keys are done: the slow key takes as long in any pool.
func keyed(slow func()) func(*trial, pool) {
	return func(t *trial, open pool) {
		ran := make([]int, keyCount)
		t.cleanup(func() { t.expect("the count of the first key", ran[0], t.ops/keyCount+1) })
		others := newTally(t, t.ops-t.ops/keyCount)
		post := open(t, 2, func(i int) {
			key, turn := i%keyCount, i/keyCount
			t.expect("a task's turn in its key", ran[key], turn)
			ran[key]++
			if key != 0 {
				others.mark(i - turn - 1)
			} else if slow != nil {
				slow()
			}
		})
		t.time(func() {
			postRange(post, 0, t.ops+1)
			others.wait(t)
		})
	}
}

func keyRows() []row {
	const sharded = "sharded channels"
	entries := []entry[pool]{
		{heddleName, "", ours, heddleKeys},
		{sharded, "buffers of 1024", plain, shardedKeys(1024)},
		{sharded, "buffers of 65536", plain, shardedKeys(65536)},
	}
	return []row{
		{"1000 keys", "task", 100_000, target{against: theContender(sharded), ratio: 1}, enter(keyed(nil), entries...)},
		{"1000 keys, one slow", "task", 50_000, target{against: theContender(sharded), ratio: 2}, enter(keyed(sleep(time.Millisecond)), entries...)},
	}
}

func heddleKeys(t *trial, workers int, body func(int)) func(int) {
	ex, keys := newExecutor(t, workers, executor.Config{}), keyNames()
	return func(i int) {
		t.check(ex.Post(t.ctx, func(context.Context) error { body(i); return nil }, executor.WithKey(keys[i%keyCount])))
	}
}

func shardedKeys(capacity int) pool {
	return func(t *trial, workers int, body func(int)) func(int) {
		shards, keys, seed := newShards(t, workers, capacity), keyNames(), maphash.MakeSeed()
		return func(i int) {
			shards[maphash.String(seed, keys[i%keyCount])%uint64(len(shards))] <- func() { body(i) }
		}
	}
}

// newShards returns a channel for each worker.
func newShards(t *trial, workers, capacity int) []chan<- func() {
	shards := make([]chan<- func(), workers)
	for i := range shards {
		shards[i] = newChannel(t, 1, capacity)
	}
	return shards
}
