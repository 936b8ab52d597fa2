package execnats

import (
	"errors"
	"os"
	"path/filepath"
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

func startEmbedded(dir string) (*embedded, error) {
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
	// Start returns when the streams are recovered, and has no error to give.
	s.Start()
	if !s.JetStreamEnabled() || !s.ReadyForConnections(time.Minute) {
		return nil, errors.Join(errors.New("JetStream did not start; check that the directory is writable"), e.stop())
	}
	return e, nil
}

func (e *embedded) stop() error {
	e.server.Shutdown()
	e.server.WaitForShutdown()
	return e.lock.Unlock()
}
