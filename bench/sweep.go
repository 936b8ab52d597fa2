package main

import (
	"fmt"
	"time"

	"github.com/heddle/heddle/executor"
)

// sweepRows varies one thing at a time, to show cliffs.
func sweepRows() []row {
	var rows []row
	add := func(name string, ops int, workload func(*trial, pool), entries ...entry[pool]) {
		rows = append(rows, row{name, "task", ops, target{against: bestLibrary}, enter(workload, entries...)})
	}
	for _, workers := range []int{1, 2, 8, 64, 1000, 10_000} {
		add(fmt.Sprint("workers: ", workers), 100_000, stream(1, workers, nil), mainPools()...)
	}
	for _, producers := range []int{1, 2, 8, 64, 1000} {
		add(fmt.Sprint("producers: ", producers), 100_000, stream(producers, cores(), nil), mainPools()...)
	}
	for _, count := range []int{8, 100, 1000} {
		rows = append(rows, row{fmt.Sprint("clients that Submit then Get: ", count), "task", 30_000, target{against: bestLibrary}, enter(clients(count), allFutures()...)})
	}
	for _, depth := range []int{1, 100, 10_000, 1_000_000} {
		add(fmt.Sprint("queued: ", depth), max(100_000, depth), standing(depth, nil),
			entry[pool]{heddleName, "unbounded", ours, heddlePool(executor.Config{QueueCapacity: executor.Unbounded})},
			entry[pool]{"pond", "unbounded", library, pondPool()},
			channelEntry(depth))
	}
	for _, length := range []time.Duration{
		50 * time.Nanosecond, 250 * time.Nanosecond, time.Microsecond, 10 * time.Microsecond,
		100 * time.Microsecond, time.Millisecond, 10 * time.Millisecond,
	} {
		ops := min(100_000, max(2, int(10*time.Millisecond/length))*cores())
		add(fmt.Sprint("task length: ", length), ops, stream(1, cores(), compute(length)), append(mainPools(), serialEntry())...)
	}
	return rows
}
