package execnats

import (
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/nats-io/nats.go"
)

// connect reaches the server, and starts it if it is embedded.
func (f *Fleet) connect() (err error) {
	c := f.config
	opts := []nats.Option{
		nats.Name(c.Name),
		nats.Timeout(requestTimeout),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(250 * time.Millisecond),
		nats.IgnoreAuthErrorAbort(),
		nats.PingInterval(5 * time.Second),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			f.report(fmt.Errorf("execnats: connection: %w", err))
		}),
	}
	if c.URL == "" {
		if f.embedded, err = startEmbedded(c.DataDir, f.report); err != nil {
			return fmt.Errorf("execnats: embedded server in %s: %w", c.DataDir, err)
		}
		opts = append(opts, nats.InProcessServer(f.embedded.server), nats.Timeout(patience))
	}
	if c.CredentialsFile != "" {
		opts = append(opts, nats.UserCredentials(c.CredentialsFile))
	}
	if c.CAFile != "" {
		opts = append(opts, nats.RootCAs(c.CAFile))
	}
	if c.CertFile != "" {
		opts = append(opts, nats.ClientCert(c.CertFile, c.KeyFile))
	}
	opts = append(opts, c.Options...)
	// A buffer would send a task long after its submission had given up.
	opts = append(opts, nats.ReconnectBufSize(-1))

	f.conn, err = nats.Connect(c.URL, opts...)
	if _, ok := errors.AsType[*url.Error](err); ok {
		return errors.New("execnats: URL cannot be parsed; write it as nats://host:port") // err would show the password
	}
	if err != nil {
		return fmt.Errorf("execnats: connect: %w", err)
	}
	return checkServer(f.conn.ConnectedServerVersion())
}

// checkServer refuses an old server, which would ignore the headers that
// idempotency keys depend on.
func checkServer(version string) error {
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err == nil && (major < 2 || major == 2 && minor < 12) {
		return fmt.Errorf("execnats: the NATS server's version is %s; it must be 2.12 or later", version)
	}
	return nil
}

// disconnect undoes as much of connect as happened.
func (f *Fleet) disconnect() error {
	if f.conn != nil {
		f.conn.Close()
	}
	if f.js != nil {
		f.js.CleanupPublisher()
	}
	if f.embedded != nil {
		return f.embedded.stop()
	}
	return nil
}
