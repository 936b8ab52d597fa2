package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// stage stands for a deployment: a NATS server and the workers' processes.
type stage struct {
	dir     string
	server  *server.Server
	workers []*process
}

func newStage() (*stage, error) {
	dir, err := os.MkdirTemp("", "heddle-fleet")
	if err != nil {
		return nil, err
	}
	s := &stage{dir: dir}
	s.server, err = server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: dir, NoLog: true, NoSigs: true,
	})
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	s.server.Start()
	if !s.server.ReadyForConnections(time.Minute) {
		return nil, errors.Join(errors.New("the NATS server did not start"), s.close())
	}
	return s, nil
}

func (s *stage) url() string { return s.server.ClientURL() }

func (s *stage) close() (err error) {
	for _, p := range s.workers {
		if p.cmd.ProcessState == nil {
			err = errors.Join(err, p.stdin.Close(), p.cmd.Wait())
		}
	}
	s.server.Shutdown()
	s.server.WaitForShutdown()
	return errors.Join(err, os.RemoveAll(s.dir))
}

// startWorker starts a copy of this program.
func (s *stage) startWorker() (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.Command(self, "-join", s.url())} //nolint:gosec // It is this program.
	p.cmd.Stderr = os.Stderr
	if p.stdin, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if p.stdout, err = p.cmd.StdoutPipe(); err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	s.workers = append(s.workers, p)
	return p, nil
}

type process struct {
	cmd    *exec.Cmd
	stdin  io.Closer
	stdout io.Reader
}

func (p *process) pid() int { return p.cmd.Process.Pid }

// killAtWork kills the worker as soon as it has started a task.
func (p *process) killAtWork() error {
	if _, err := bufio.NewReader(p.stdout).ReadString('\n'); err != nil {
		return fmt.Errorf("worker %d ended before its first task: %w", p.pid(), err)
	}
	err := p.cmd.Process.Kill()
	_ = p.cmd.Wait() // it says that the process was killed
	return err
}
