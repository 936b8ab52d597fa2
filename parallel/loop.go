package parallel

import (
	"context"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/heddle/heddle/executor"
)

// A loop's parties claim runs of items from one cursor, and check the context
// between runs. A claimed run cannot be divided, and cheap items may be followed
// by slow ones, so runs stay short. With cheap items the cursor's cache line
// would then be the bottleneck, so a party reserves a block of many runs, with a
// cursor of its own. Others claim from that only when nothing else is left.

const runsPerBlock = 64

// cursor hands out the indexes below end.
type cursor struct {
	next atomic.Int64
	end  int
}

// claim takes size indexes, but of two or more no greater share than one in
// 1<<shift of those left. It returns an empty range when nothing is left. It swaps,
// because a sum could overflow.
func (c *cursor) claim(size, shift int) (lo, hi int) {
	for {
		lo = int(c.next.Load())
		left := c.end - lo
		hi = lo + min(size, left, max(1, left>>shift))
		if lo == hi || c.next.CompareAndSwap(int64(lo), int64(hi)) {
			return lo, hi
		}
	}
}

// block is a cursor on a cache line of its own.
type block struct {
	cursor
	_ [48]byte
}

type loop struct {
	end  atomic.Int64 // items from here on are not wanted; read for each item
	body func(ctx context.Context, lo, hi int) error
	ex   *executor.Executor
	settings
	ranged bool // body cannot be stopped within a run, and gains by long ones
	meter  *meter
	// taper shortens the runs near the end, so that the parties finish together
	// even if the last items are the slow ones. It applies as a run is claimed,
	// since the end may have come near while a party was off its core.
	taper int

	all cursor // more than a cache line from end

	mu     sync.Mutex
	blocks []*block // the latest of each party that has had one
}

func newLoop(ctx context.Context, ex *executor.Executor, c call, opts []Option) (*loop, error) {
	l := &loop{ex: ex}
	l.all.end = c.n
	return l, l.resolveOnce(ctx, ex, c, opts)
}

func (l *loop) run(ctx context.Context, body func(ctx context.Context, lo, hi int) error) error {
	n := l.all.end
	l.body, l.meter = body, newMeter(l.progress, n)
	l.end.Store(int64(n))
	runs := n
	if l.grain > 0 {
		runs = divideUp(n, l.grain)
	}
	l.limit = max(1, min(l.limit, runs, maxLimit))
	if l.grain == 0 && !l.ranged {
		l.taper = bits.Len(uint(8*l.limit - 1))
	}
	return l.ex.Spread(ctx, l.limit, l.work, l.task...)
}

// maxLimit keeps multiples of a limit from overflowing.
const maxLimit = 1 << 24

func divideUp(n, by int) int { return n/by + min(1, n%by) }

func (l *loop) wants(i int) bool { return int64(i) < l.end.Load() }

// endAt gives up the items from i on.
func (l *loop) endAt(i int) {
	for end := l.end.Load(); int64(i) < end && !l.end.CompareAndSwap(end, int64(i)); {
		end = l.end.Load()
	}
}

// work is one party's share of the loop.
func (l *loop) work(ctx context.Context) error {
	finished := false
	defer func() {
		if !finished {
			l.endAt(0)
		}
	}()
	p := party{loop: l, slot: -1}
	p.start()
	for lo, hi := p.claim(); lo < hi; lo, hi = p.claim() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := l.body(ctx, lo, hi); err != nil {
			return err
		}
		p.ran(lo, hi)
	}
	l.meter.add(p.unreported)
	finished = true
	return nil
}

// claim returns an empty range when no wanted item is unclaimed.
func (p *party) claim() (lo, hi int) {
	if p.block != nil {
		if lo, hi = p.block.claim(p.size, 0); lo < hi && p.wants(lo) {
			return lo, hi
		}
		p.block = nil
	}
	if p.gainsByBlock() {
		return p.reserve()
	}
	if lo, hi = p.all.claim(p.size, p.taper); lo < hi && p.wants(lo) {
		return lo, hi
	}
	return p.steal()
}

func (p *party) gainsByBlock() bool {
	if p.size == 1 || p.ranged || p.grain > 0 {
		return false
	}
	next := int(p.all.next.Load())
	return (p.all.end-next)/runsPerBlock > p.size*p.limit && p.wants(next)
}

// reserve claims a block and lists it in one step, so that no party leaves the
// loop in the belief that nothing is left.
func (p *party) reserve() (lo, hi int) {
	p.block = new(block)
	p.mu.Lock()
	lo, hi = p.all.claim(p.size*runsPerBlock, 1)
	p.block.next.Store(int64(lo))
	p.block.end = hi
	if p.slot < 0 || p.slot >= len(p.blocks) || p.blocks[p.slot] != p.listed {
		p.slot = len(p.blocks)
		p.blocks = append(p.blocks, nil)
	}
	p.blocks[p.slot], p.listed = p.block, p.block
	p.mu.Unlock()
	return p.claim()
}

// steal claims from the blocks of others, one item at a time to start with:
// their owners may be stuck because the items there are slow.
func (p *party) steal() (lo, hi int) {
	if p.ranged {
		return 0, 0
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for last := len(p.blocks) - 1; last >= 0; last-- {
		if lo, hi = p.blocks[last].claim(1, 0); lo < hi && p.wants(lo) {
			p.block, p.size, p.measured = p.blocks[last], 1, 1
			return lo, hi
		}
		p.blocks = p.blocks[:last]
	}
	return 0, 0
}
