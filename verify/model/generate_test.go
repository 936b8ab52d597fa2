package model_test

import (
	"maps"
	"slices"

	"pgregory.net/rapid"

	"github.com/heddle/heddle/executor"
)

// A program that uses every feature drowns each one: some Clear or shutdown ends
// its tasks early. So each program first draws the features that it may use.
type generator struct {
	features    map[string]bool
	leaves, ops []string
	endings     []string
	pools       int
}

var (
	optionFeatures = []string{"key", "priority", "pin", "timeout", "deadline", "cancelAt", "retry", "detached",
		"dedicated", "afterStop", "onDone", "value", fails, panics, exits, passesOn}
	// widths is the most steps in a body at each depth. The last has no jobs.
	widths = []int{7, 4, 3, 2}
)

func oneIn(t *rapid.T, n int, label string) bool {
	// Rapid favours small numbers, which a remainder evens out.
	return rapid.IntRange(0, 1<<20).Draw(t, label)%n == n-1
}

func drawProgram(t *rapid.T) program {
	g := &generator{features: map[string]bool{}, leaves: []string{"sleep"}, ops: []string{"submit", "submit", "post"}, endings: []string{returns, returns}}
	for _, name := range optionFeatures {
		g.features[name] = oneIn(t, 3, name)
	}
	for _, end := range []string{fails, panics, exits, passesOn} {
		if g.features[end] {
			g.endings = append(g.endings, end)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(ops)) {
		switch op := ops[name]; {
		case !oneIn(t, op.rarity, name):
		case op.most > 0:
			g.ops = append(g.ops, name)
		default:
			g.leaves = append(g.leaves, name)
		}
	}
	g.ops = slices.Concat(g.leaves, g.ops, g.ops)
	p := program{Pools: []settings{drawSettings(t)}, Close: rapid.SampledFrom(closings).Draw(t, "close")}
	if oneIn(t, 4, "second pool") {
		p.Pools = append(p.Pools, drawSettings(t))
	}
	g.pools = len(p.Pools)
	p.Clients = rapid.SliceOfN(g.body(0), 1, 4).Draw(t, "clients")
	return p
}

func drawSettings(t *rapid.T) settings {
	return settings{
		Workers:          rapid.IntRange(1, maxWorkers).Draw(t, "workers"),
		Capacity:         rapid.SampledFrom([]int{1, 1, 2, 3, 200}).Draw(t, "capacity"),
		WhenFull:         rapid.SampledFrom([]executor.FullAction{executor.Block, executor.Block, executor.Reject, executor.CallerRuns}).Draw(t, "when full"),
		Policy:           rapid.IntRange(0, len(policies)-1).Draw(t, "policy"),
		Queue:            rapid.IntRange(0, len(queues)-1).Draw(t, "queue"),
		Wait:             rapid.IntRange(0, len(strategies)-1).Draw(t, "wait"),
		KeyLimit:         rapid.IntRange(0, 2).Draw(t, "key limit"),
		NoStealing:       oneIn(t, 5, "no stealing"),
		CancelOnShutdown: oneIn(t, 6, "cancel on shutdown"),
		Watched:          oneIn(t, 3, "observed"),
		Rated:            oneIn(t, 10, "rated"),
		Faulty:           oneIn(t, 10, "faulty"),
	}
}

func (g *generator) body(depth int) *rapid.Generator[[]step] {
	names := g.ops
	if depth == len(widths)-1 {
		names = g.leaves
	}
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) step {
		s := step{
			Op: names[rapid.IntRange(0, 1<<20).Draw(t, "op")%len(names)],
			On: rapid.IntRange(0, g.pools-1).Draw(t, "on"),
			N:  rapid.IntRange(0, maxWorkers-1).Draw(t, "n"),
		}
		if op := ops[s.Op]; op.most > 0 {
			s.Then = rapid.SampledFrom(sequels).Draw(t, "then")
			s.Jobs = rapid.SliceOfN(g.job(depth+1), op.least, op.most).Draw(t, "jobs")
		}
		return s
	}), 0, widths[depth])
}

func (g *generator) job(depth int) *rapid.Generator[job] {
	return rapid.Custom(func(t *rapid.T) job {
		has := func(feature string, rarity int) bool { return g.features[feature] && oneIn(t, rarity, feature) }
		upTo := func(feature string, most int) int {
			if !has(feature, 3) {
				return 0
			}
			return rapid.IntRange(1, most).Draw(t, feature)
		}
		j := job{
			Pin: upTo("pin", maxWorkers), Timeout: upTo("timeout", 5), Deadline: upTo("deadline", 5), CancelAt: upTo("cancelAt", 5),
			Detached: has("detached", 2), Dedicated: has("dedicated", 4), AfterStop: has("afterStop", 2),
			OnDone: has("onDone", 2), Value: has("value", 2),
		}
		if has("priority", 2) {
			j.Priority = executor.Priority(rapid.Int8Range(-2, 2).Draw(t, "priority"))
		}
		if !j.Dedicated {
			if j.Retries = upTo("retry", 2); has("key", 2) {
				j.Key = rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "key")
			}
		}
		j.End = rapid.SampledFrom(g.endings).Draw(t, "end")
		j.Body = g.body(depth).Draw(t, "body")
		return j
	})
}
