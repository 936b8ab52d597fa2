//go:build unix

package execnats_test

import (
	"context"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/adapters/execnats"
)

// These tests place each fault by what the ledger says, not by the clock. The
// two with 10,000 tasks run alone, or they would starve the tests beside them.

func TestProcessesShareTasks(t *testing.T) {
	c := newCrew(t, 1, hang)
	a, b := c.worker("a", 2000), c.worker("b", 2000)
	c.send(10_000)
	c.holding(a)
	c.holding(b)
	a.release()
	b.release()
	assert.Empty(t, c.audit())
}

func TestProcessWorkerIsKilled(t *testing.T) {
	c := newCrew(t, 1, 5*time.Second)
	victim, survivor := c.worker("victim", 2000), c.worker("survivor", 2000)
	c.send(10_000)
	c.holding(victim)
	survivor.release()
	victim.kill()
	repeated := c.audit()
	assert.GreaterOrEqual(t, len(repeated), workersEach)
	for task, workers := range repeated {
		assert.Equal(t, []string{"victim", "survivor"}, workers, "task %d", task)
	}
}

func TestProcessWorkerIsTerminated(t *testing.T) {
	t.Parallel()
	// With this AckWait, a task that is not handed over would hang the test.
	c := newCrew(t, 1, 2*hang)
	leaver, stayer := c.worker("leaver", 200), c.worker("stayer", 200)
	c.send(2000)
	c.holding(leaver)
	leaver.signal(syscall.SIGTERM)
	leaver.says("stopping").release()
	stayer.release()
	require.NoError(t, leaver.cmd.Wait())
	assert.Empty(t, c.audit())
}

func TestProcessTaskOutlastsAckWait(t *testing.T) {
	t.Parallel()
	const ackWait = 5 * time.Second
	c := newCrew(t, 1, ackWait)
	slow := c.worker("slow", 0)
	c.send(1)
	c.until("the task starts", func() bool { return len(c.entries("start")) == 1 })
	start := time.Now()
	c.worker("idle", 1)
	c.until("AckWait has passed twice", func() bool { return time.Since(start) > 2*ackWait })
	assert.Equal(t, uint64(1), c.consumer("double~normal").CachedInfo().Delivered.Consumer)
	slow.release()
	assert.Empty(t, c.audit())
}

// faultUnderLoad calls fault while tasks are queued, running and being sent.
func (c *crew) faultUnderLoad(fault func()) {
	a, b := c.worker("a", 200), c.worker("b", 200)
	c.send(1000)
	c.holding(a)
	c.holding(b)
	a.release()
	sent := make(chan struct{})
	go func() { defer close(sent); c.send(1000) }()
	defer func() { <-sent }()
	c.until("more tasks are being sent", func() bool { _, ok := c.futures.Load(1100); return ok })
	fault()
	b.release()
}

func TestProcessServerIsKilledAndRestarted(t *testing.T) {
	t.Parallel()
	c := newCrew(t, 1, 3*time.Second)
	c.faultUnderLoad(func() {
		c.servers[0].kill()
		spawn(t, c.servers[0].role).says("ready")
	})
	c.send(100)
	c.audit()
}

func TestProcessClusterLosesANode(t *testing.T) {
	t.Parallel()
	c := newCrew(t, 3, 5*time.Second)
	c.faultUnderLoad(func() {
		info := must(c.js.Stream(c.ctx, "heddle_TASKS")).CachedInfo()
		require.Equal(t, 3, info.Config.Replicas)
		c.servers[slices.IndexFunc(c.servers, func(p *process) bool { return p.role.Name == info.Cluster.Leader })].kill()
	})
	c.send(100)
	c.audit()
}

func TestProcessWithAnEmbeddedServerIsKilled(t *testing.T) {
	t.Parallel()
	const accepted = 100
	dir := t.TempDir()
	producer := spawn(t, role{Name: "producer", Dir: dir})
	for task := range accepted {
		producer.says(strconv.Itoa(task))
	}
	producer.kill()

	ctx, cancel := context.WithTimeout(context.Background(), hang)
	t.Cleanup(cancel)
	r := &rig{T: t, ctx: ctx, config: execnats.Config{DataDir: dir}}
	g := openGate()
	r.serve(1, g.handler())
	for task := range accepted {
		require.Equal(t, task, receive(r, g.started))
	}
}
