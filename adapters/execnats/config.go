package execnats

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
)

// Config describes a fleet. The zero Config embeds a server.
//
// Replicas, MaxTasks, MaxBytes and ResultTTL are settings of the shared
// streams. Zero keeps what an existing stream has, and is the default for a new
// one, so a process that leaves them out never undoes another's choice.
type Config struct {
	// Name keeps fleets on one server apart. "" means "heddle".
	Name string

	// URL lists the servers, with commas between them. It may hold a user and
	// password, or a token. "" embeds a server, which has no network listener.
	URL string
	// DataDir is where the embedded server keeps its data. One process may use
	// it at a time. "" means "heddle-data". It is not used with a URL.
	DataDir string

	// CredentialsFile is a NATS .creds file.
	CredentialsFile string
	// CAFile holds the certificates that the servers' are checked against, and
	// CertFile and KeyFile the client's own. Any of them makes TLS required.
	CAFile, CertFile, KeyFile string
	// Options are further options of the connection to URL, such as an NKey.
	Options []nats.Option

	// Replicas is how many servers store each task, from 1 to 5. The default
	// is 3 on a cluster, and otherwise 1.
	Replicas int
	// MaxTasks and MaxBytes bound the unfinished tasks. Past either, new tasks
	// are refused. The defaults are 1,000,000 and 1 GiB.
	MaxTasks, MaxBytes int64
	// ResultTTL is how long an outcome, and so an idempotency key, is kept
	// after its task ends. It is at least a second. The default is an hour.
	ResultTTL time.Duration

	// AckWait is how long the server waits on a silent worker before it gives
	// that worker's tasks to another. Tasks may run for longer. It is at least
	// a second, and must be the same in every worker of a kind. 0 means 30 s.
	AckWait time.Duration

	// OnError receives the faults of the connection and of the embedded server
	// that no call can return. It must not block. nil means log/slog's default
	// logger. A worker's faults go to the OnError of its executor.
	OnError func(ctx context.Context, err error)
}

const (
	defaultMaxTasks  = 1_000_000
	defaultMaxBytes  = 1 << 30
	defaultResultTTL = time.Hour
	maxReplicas      = 5
)

// Validate names each bad field. [Open] calls it.
func (c Config) Validate() error {
	var errs []error
	check := func(bad bool, format string, args ...any) {
		if bad {
			errs = append(errs, fmt.Errorf("execnats: "+format, args...))
		}
	}
	secured := c.CredentialsFile+c.CAFile+c.CertFile+c.KeyFile != "" || len(c.Options) > 0
	check(len(c.Name) > maxNameBytes, "Name has %d bytes; the limit is %d", len(c.Name), maxNameBytes)
	check(c.URL == "" && secured, "credentials, TLS files and Options need a URL")
	check(c.URL == "" && c.Replicas > 1, "Replicas is %d, but an embedded server has one; set the URL of a cluster", c.Replicas)
	check((c.CertFile == "") != (c.KeyFile == ""), "set both CertFile and KeyFile, or neither")
	check(c.Replicas < 0 || c.Replicas > maxReplicas, "Replicas is %d; it must be from 1 to %d, or 0 for the default", c.Replicas, maxReplicas)
	check(c.MaxTasks < 0, "MaxTasks is %d; it must be positive, or 0 for the default", c.MaxTasks)
	check(c.MaxBytes < 0, "MaxBytes is %d; it must be positive, or 0 for the default", c.MaxBytes)
	check(c.ResultTTL != 0 && c.ResultTTL < time.Second, "ResultTTL is %v; it must be at least 1s, or 0 for the default", c.ResultTTL)
	check(c.AckWait != 0 && c.AckWait < time.Second, "AckWait is %v; it must be at least 1s, or 0 for the default", c.AckWait)
	return errors.Join(errs...)
}

// withDefaults fills in the fields that belong to this process.
func (c Config) withDefaults() Config {
	c.Name = cmp.Or(c.Name, "heddle")
	c.DataDir = cmp.Or(c.DataDir, "heddle-data")
	c.AckWait = cmp.Or(c.AckWait, 30*time.Second)
	if c.OnError == nil {
		c.OnError = func(ctx context.Context, err error) { slog.ErrorContext(ctx, err.Error()) }
	}
	return c
}
