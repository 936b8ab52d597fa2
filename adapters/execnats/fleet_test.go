package execnats_test

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heddle/heddle/adapters/execnats"
	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/result"
)

func TestEmbeddedServerKeepsTasksAndKeysOverARestart(t *testing.T) {
	t.Parallel()
	r := &rig{T: t, ctx: context.Background(), config: execnats.Config{DataDir: t.TempDir()}}
	r.fleet = r.open()
	_, err := execnats.Open(r.ctx, r.config)
	require.ErrorContains(t, err, "another fleet has this directory open")

	key := execnats.WithIdempotencyKey("k")
	pending := double.Submit(r.ctx, r.fleet, 21, key)
	require.NoError(t, r.fleet.Close(r.ctx))
	_, err = pending.Get(r.ctx)
	require.ErrorIs(t, err, execnats.ErrClosed)
	err = double.Post(r.ctx, r.fleet, 1)
	require.ErrorIs(t, err, execnats.ErrClosed)
	require.ErrorIs(t, err, result.ErrRejected)

	g := openGate()
	for range 2 {
		fleet := r.open()
		_, err = fleet.Serve(r.ctx, r.executor(executor.Config{}), g.handler())
		require.NoError(t, err)
		r.expect(42, double.Submit(r.ctx, fleet, 99, key))
		require.NoError(t, fleet.Close(r.ctx))
	}
	assert.Len(t, g.started, 1)
}

func TestBadConfigsAreRefused(t *testing.T) {
	t.Parallel()
	file := writeFile(t, nil)
	for text, config := range map[string]execnats.Config{
		"Name has 65":          {Name: strings.Repeat("n", 65)},
		"need a URL":           {CAFile: file},
		"embedded server has":  {Replicas: 3},
		"Replicas is -1":       {Replicas: -1},
		"both CertFile":        {CertFile: file},
		"MaxTasks":             {MaxTasks: -1},
		"MaxBytes":             {MaxBytes: -1},
		"ResultTTL":            {ResultTTL: time.Millisecond},
		"AckWait":              {AckWait: -1},
		"not a directory":      {DataDir: file},
		"URL cannot be parsed": {URL: "nats://user:secret@127.0.0.1:port"},
		"JetStream enabled":    {URL: startServer(t, &server.Options{}).ClientURL()},
		"non-clustered":        {URL: startServer(t, &server.Options{JetStream: true}).ClientURL(), Replicas: 3},
	} {
		_, err := execnats.Open(t.Context(), config)
		require.ErrorContains(t, err, text)
		assert.NotContains(t, err.Error(), "secret")
	}
}

func TestPostToAServerThatIsGoneIsUnconfirmed(t *testing.T) {
	t.Parallel()
	s := startServer(t, &server.Options{JetStream: true})
	r := rigOn(t, execnats.Config{URL: s.ClientURL()})
	s.Shutdown()
	ctx, cancel := context.WithTimeout(r.ctx, 50*time.Millisecond)
	defer cancel()
	err := double.Post(ctx, r.fleet, 1)
	require.ErrorIs(t, err, execnats.ErrUnconfirmed)
	require.NotErrorIs(t, err, result.ErrRejected)
}

func writeFile(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newCertificate makes one that is its own authority, for both ends.
func newCertificate(t *testing.T) (certFile, keyFile string) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: true, BasicConstraintsValid: true,
	}
	cert := must(x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key))
	return writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})),
		writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))}))
}

// requireCredentials sets a server up to admit one user, and returns its file.
func requireCredentials(t *testing.T, options *server.Options) string {
	operator, account, user := must(nkeys.CreateOperator()), must(nkeys.CreateAccount()), must(nkeys.CreateUser())
	system, own := jwt.NewAccountClaims(must(must(nkeys.CreateAccount()).PublicKey())), jwt.NewAccountClaims(must(account.PublicKey()))
	own.Limits.DiskStorage, own.Limits.MemoryStorage = -1, -1
	resolver := &server.MemAccResolver{}
	for _, claims := range []*jwt.AccountClaims{system, own} {
		require.NoError(t, resolver.Store(claims.Subject, must(claims.Encode(operator))))
	}
	options.TrustedKeys, options.AccountResolver, options.SystemAccount = []string{must(operator.PublicKey())}, resolver, system.Subject
	return writeFile(t, must(jwt.FormatUserConfig(must(jwt.NewUserClaims(must(user.PublicKey())).Encode(account)), must(user.Seed()))))
}

func TestCredentialsAndTLS(t *testing.T) {
	t.Parallel()
	cert, key := newCertificate(t)
	options := &server.Options{
		JetStream: true, TLSVerify: true, TLSTimeout: hang.Seconds(), AuthTimeout: hang.Seconds(),
		TLSConfig: must(server.GenTLSConfig(&server.TLSConfigOpts{CertFile: cert, KeyFile: key, CaFile: cert, Verify: true})),
	}
	good := execnats.Config{CredentialsFile: requireCredentials(t, options), CAFile: cert, CertFile: cert, KeyFile: key}
	good.URL = startServer(t, options).ClientURL()

	r := &rig{T: t, ctx: context.Background(), config: good}
	r.serve(1, double.Handler(doubling))
	r.expect(2, double.Submit(r.ctx, r.open(), 1))

	anonymous, untrusting, uncertified := good, good, good
	anonymous.CredentialsFile, untrusting.CAFile = "", ""
	uncertified.CertFile, uncertified.KeyFile = "", ""
	for _, config := range []execnats.Config{anonymous, untrusting, uncertified} {
		_, err := execnats.Open(r.ctx, config)
		require.ErrorContains(t, err, "connect")
	}
}

func TestOtherPackagesDoNotLinkNATS(t *testing.T) {
	t.Parallel()
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "./executor", "./periodic", "./retry", "./adapters/execfx")
	list.Dir = "../.."
	packages, err := list.Output()
	require.NoError(t, err)
	assert.Contains(t, string(packages), "heddle/executor")
	assert.NotContains(t, string(packages), "nats-io")
}
