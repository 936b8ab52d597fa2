package execnats

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
)

// embedded is a NATS server inside this process.
type embedded struct {
	server *server.Server
	// The server takes no lock, and two on one directory would corrupt it.
	lock *flock.Flock
}

func startEmbedded(dir string, report func(error)) (*embedded, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, errors.New("another fleet has this directory open; to share tasks, run a NATS server and set URL")
	}
	s, err := server.NewServer(&server.Options{
		DontListen: true,
		NoSigs:     true,
		NoLog:      true,
		JetStream:  true,
		StoreDir:   dir,
		SyncAlways: true,
	})
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	e := &embedded{server: s, lock: lock}
	log := &serverLog{report: report}
	s.SetLogger(log, false, false)
	// Start returns when the streams are recovered, and only logs a failure.
	s.Start()
	if log.fatal.Load() || !s.ReadyForConnections(time.Minute) {
		return nil, errors.Join(errors.New("JetStream did not start; OnError has the reason"), e.stop())
	}
	return e, nil
}

func (e *embedded) stop() error {
	e.server.Shutdown()
	e.server.WaitForShutdown()
	return e.lock.Unlock()
}

// serverLog passes on the server's errors, such as a full disk.
type serverLog struct {
	report func(error)
	fatal  atomic.Bool
}

func (l *serverLog) Errorf(format string, v ...any) {
	l.report(errors.New("execnats: embedded server: " + fmt.Sprintf(format, v...)))
}
func (l *serverLog) Fatalf(format string, v ...any) {
	l.fatal.Store(true)
	l.Errorf(format, v...)
}

func (*serverLog) Warnf(string, ...any)   {}
func (*serverLog) Noticef(string, ...any) {}
func (*serverLog) Debugf(string, ...any)  {}
func (*serverLog) Tracef(string, ...any)  {}
