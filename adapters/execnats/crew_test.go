//go:build unix

package execnats_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/adapters/execnats"
	"github.com/heddle/heddle/internal/loopback"
	"github.com/heddle/heddle/result"
)

// process is a server or a worker that a test has started.
type process struct {
	t      *testing.T
	role   role
	cmd    *exec.Cmd
	output *bufio.Scanner
}

func spawn(t *testing.T, r role) *process {
	t.Helper()
	p := &process{t: t, role: r, cmd: exec.Command(must(os.Executable()))} //nolint:gosec // It is this test.
	p.cmd.Env = append(os.Environ(), roleVariable+"="+string(must(json.Marshal(r))))
	p.cmd.Stderr = os.Stderr
	must(p.cmd.StdinPipe())
	p.output = bufio.NewScanner(must(p.cmd.StdoutPipe()))
	require.NoError(t, p.cmd.Start())
	t.Cleanup(p.kill)
	return p
}

func (p *process) says(line string) *process {
	p.t.Helper()
	require.True(p.t, p.output.Scan(), "%s ended before it said %q", p.role.Name, line)
	require.Equal(p.t, line, p.output.Text())
	return p
}

func (p *process) signal(s syscall.Signal) { require.NoError(p.t, p.cmd.Process.Signal(s)) }

func (p *process) release() { p.signal(syscall.SIGUSR1) }

func (p *process) kill() {
	// Both fail if the process has ended, and Wait also because it was killed.
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}

var portBand = loopback.Band{First: 10_000, Size: 20_000}

func urlsOf(ports []int) string {
	var urls []string
	for _, port := range ports {
		urls = append(urls, fmt.Sprintf("nats://127.0.0.1:%d", port))
	}
	return strings.Join(urls, ",")
}

// crew is servers and workers in processes of their own, and their ledger.
type crew struct {
	*rig
	servers []*process
	ledger  string
	tasks   int
	futures sync.Map // by task
}

func newCrew(t *testing.T, servers int, ackWait time.Duration) *crew {
	c := &crew{ledger: writeFile(t, nil)}
	ports := portBand.Free(t, 2*servers)
	for i := range servers {
		r := role{Name: fmt.Sprint("server-", i), Dir: t.TempDir(), Port: ports[i]}
		if servers > 1 {
			r.ClusterPort, r.Routes = ports[servers+i], urlsOf(ports[servers:])
		}
		c.servers = append(c.servers, spawn(t, r))
	}
	for _, s := range c.servers {
		s.says("ready")
	}
	c.rig = rigOn(t, execnats.Config{URL: urlsOf(ports[:servers]), AckWait: ackWait})
	return c
}

const workersEach = 16

func (c *crew) worker(name string, holdAfter int) *process {
	r := role{Name: name, URL: c.config.URL, Ledger: c.ledger, AckWait: c.config.AckWait, Workers: workersEach, HoldAfter: holdAfter}
	return spawn(c.T, r).says("ready")
}

// send has n more tasks accepted. One in four has a future.
func (c *crew) send(n int) {
	const producers = 32
	var wg sync.WaitGroup
	for p := range producers {
		wg.Go(func() {
			for task := c.tasks + p; task < c.tasks+n; task += producers {
				if task%4 == 0 {
					c.futures.Store(task, double.Submit(c.ctx, c.fleet, task))
				} else {
					assert.NoError(c, double.Post(c.ctx, c.fleet, task))
				}
			}
		})
	}
	wg.Wait()
	c.tasks += n
}

// entries returns, for each task, the workers that have written event.
func (c *crew) entries(event string) map[int][]string {
	entries := make(map[int][]string)
	for line := range strings.Lines(string(must(os.ReadFile(c.ledger)))) {
		var (
			task   int
			worker string
		)
		if _, err := fmt.Sscanf(line, event+" %d %s\n", &task, &worker); err == nil {
			entries[task] = append(entries[task], worker)
		}
	}
	return entries
}

// holding waits until a worker has run its share, and is full of held tasks.
func (c *crew) holding(p *process) {
	c.Helper()
	c.until(p.role.Name+" is full", func() bool {
		started := 0
		for line := range strings.Lines(string(must(os.ReadFile(c.ledger)))) {
			if strings.HasPrefix(line, "start") && strings.HasSuffix(line, " "+p.role.Name+"\n") {
				started++
			}
		}
		return started == p.role.HoldAfter+workersEach
	})
}

// audit checks that no task was lost, and returns those that started again.
func (c *crew) audit() (repeated map[int][]string) {
	c.Helper()
	for task, future := range c.futures.Range {
		c.expect(2*task.(int), future.(*result.Future[int]))
	}
	c.drained()
	ended := c.entries("end")
	for task := range c.tasks {
		require.NotEmpty(c, ended[task], "task %d was lost", task)
	}
	require.Empty(c, c.letters())
	repeated = make(map[int][]string)
	for task, workers := range c.entries("start") {
		if len(workers) > 1 {
			repeated[task] = workers
		}
	}
	c.Logf("%d tasks, none lost, %d started again", c.tasks, len(repeated))
	return repeated
}
