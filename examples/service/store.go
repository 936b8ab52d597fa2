package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"go.uber.org/fx"
)

// store is a file of records that stands for a database. It has a stop hook of
// its own, and takes no record after that.
type store struct {
	latency time.Duration

	mu     sync.Mutex
	buffer *bufio.Writer // nil while the store is closed
}

var errStoreClosed = errors.New("the store is closed")

func newStore(lifecycle fx.Lifecycle, settings settings) *store {
	s := &store{latency: settings.storeLatency}
	var file *os.File
	lifecycle.Append(fx.StartStopHook(
		func() (err error) {
			s.mu.Lock()
			defer s.mu.Unlock()
			if file, err = os.OpenFile(settings.store, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
				s.buffer = bufio.NewWriter(file)
			}
			return err
		},
		func() error {
			return s.use(func(buffer *bufio.Writer) error {
				s.buffer = nil
				return errors.Join(buffer.Flush(), file.Close())
			})
		},
	))
	return s
}

func (s *store) write(ctx context.Context, kind string, o order) error {
	if err := roundTrip(ctx, s.latency); err != nil {
		return err
	}
	return s.use(func(buffer *bufio.Writer) error {
		_, err := fmt.Fprintf(buffer, "%s %s %q %q %d\n", kind, o.ID, o.Customer, o.Item, o.Cents)
		return err
	})
}

func (s *store) flush(context.Context) error { return s.use((*bufio.Writer).Flush) }

func (s *store) use(fn func(*bufio.Writer) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.buffer == nil {
		return errStoreClosed
	}
	return fn(s.buffer)
}
