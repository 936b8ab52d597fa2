package main

import (
	"context"
	"errors"

	"github.com/alitto/pond/v2"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

// smallQueue is the room for each worker in the rows about full queues.
const smallQueue = 8

// A refusingPool is a pool whose offer reports false when there is no room.
type refusingPool func(t *trial, workers int, body func(int)) (offer func(i int) bool)

func fullRows() []row {
	small := func(action executor.FullAction) pool {
		return heddlePool(executor.Config{QueueCapacity: smallQueue, WhenFull: action})
	}
	room := smallQueue * cores()
	return []row{
		featureRow("full queue, Block",
			entry[pool]{heddleName, "", ours, small(executor.Block)},
			entry[pool]{"pond", "", library, pondPool(pond.WithQueueSize(room))},
			channelEntry(room)),
		featureRow("full queue, CallerRuns",
			entry[pool]{heddleName, "", ours, small(executor.CallerRuns)},
			entry[pool]{"pond", "by hand", library, orRunHere(pondRefusing)},
			entry[pool]{channelName, "by hand", plain, orRunHere(channelRefusing)}),
		{"full queue, Reject", "refusal", 50_000, target{against: bestOther}, enter(refusals,
			entry[refusingPool]{heddleName, "", ours, heddleRefusing},
			entry[refusingPool]{"pond", "", library, pondRefusing},
			entry[refusingPool]{channelName, "", plain, channelRefusing})},
	}
}

// refusals is the workload that offers tasks to a pool that stays full.
func refusals(t *trial, open refusingPool) {
	room := smallQueue * cores()
	queued, g := newTally(t, room), newGate()
	offer := open(t, cores(), g.guard(queued.mark))
	g.occupy(cores(), func(i int) { offer(i) })
	postRange(func(i int) { offer(i) }, 0, room)
	accepted := 0
	t.time(func() {
		for range t.ops {
			if offer(room) {
				accepted++
			}
		}
	})
	t.expect("the number accepted by a full queue", accepted, 0)
	close(g.open)
	queued.wait(t)
}

func orRunHere(open refusingPool) pool {
	return func(t *trial, workers int, body func(int)) func(int) {
		offer := open(t, workers, body)
		return func(i int) {
			if !offer(i) {
				body(i)
			}
		}
	}
}

// accepted reports whether err is nil, and fails the trial unless it is full.
func accepted(t *trial, err, full error) bool {
	if err != nil && !errors.Is(err, full) {
		t.fail(err)
	}
	return err == nil
}

func heddleRefusing(t *trial, workers int, body func(int)) func(int) bool {
	ex := newExecutor(t, workers, executor.Config{QueueCapacity: smallQueue, WhenFull: executor.Reject})
	return func(i int) bool {
		return accepted(t, ex.Post(t.ctx, func(context.Context) error { body(i); return nil }), result.ErrQueueFull)
	}
}

func pondRefusing(t *trial, workers int, body func(int)) func(int) bool {
	p := newPond(t, workers, pond.WithQueueSize(smallQueue*workers), pond.WithNonBlocking(true))
	return func(i int) bool { return accepted(t, p.Go(func() { body(i) }), pond.ErrQueueFull) }
}

func channelRefusing(t *trial, workers int, body func(int)) func(int) bool {
	tasks := newChannel(t, workers, smallQueue*workers)
	return func(i int) bool {
		select {
		case tasks <- func() { body(i) }:
			return true
		default:
			return false
		}
	}
}
