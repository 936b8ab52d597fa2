package execconfig_test

import (
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type tlsKeys struct {
	File string `koanf:"file"`
}

type brokerKeys struct {
	URL     string            `koanf:"url"`
	Peers   []string          `koanf:"peers"`
	AckWait time.Duration     `koanf:"ack_wait"`
	Copies  uint8             `koanf:"copies"`
	Offset  int16             `koanf:"offset"`
	Share   float64           `koanf:"share"`
	Level   slog.Level        `koanf:"level"`
	TLS     *tlsKeys          `koanf:"tls"`
	Labels  map[string]string `koanf:"labels"`
	Hook    func()
}

func (b brokerKeys) Validate() error {
	if b.Share > 1 {
		return errors.New("share is above 1")
	}
	return nil
}

func TestSectionGoesOverTheDefaults(t *testing.T) {
	t.Setenv("HEDDLE_BROKER_PEERS", "a, b")
	t.Setenv("HEDDLE_BROKER_TLS_FILE", "ca.pem")
	t.Setenv("HEDDLE_BROKER_SERVICE_HOST", "set by Kubernetes")
	got := brokerKeys{URL: "local", Copies: 1}
	source := parse(t, clean+"Broker: {url: , peers: [c], ACK_WAIT: 1m, copies: '3', offset: -2, share: 0.5, level: warn, labels: {A: 1.10, a: 010}}")
	require.NoError(t, source.Section("broker", &got))
	assert.Equal(t, brokerKeys{
		URL: "local", Peers: []string{"a", "b"}, AckWait: time.Minute, Copies: 3, Offset: -2, Share: 0.5, Level: slog.LevelWarn,
		TLS: &tlsKeys{File: "ca.pem"}, Labels: map[string]string{"A": "1.10", "a": "010"},
	}, got)
}

func TestSectionLeavesSharedDefaultsAlone(t *testing.T) {
	shared := tlsKeys{File: "default"}
	got := brokerKeys{TLS: &shared}
	require.NoError(t, parse(t, "broker: {tls: {file: mine}}").Section("broker", &got))
	assert.Equal(t, []string{"default", "mine"}, []string{shared.File, got.TLS.File})
}

func TestSectionIsStrict(t *testing.T) {
	for text, want := range map[string]string{
		"broker: {hook: 1}":       `broker: unknown key "hook"; the choices are url, peers,`,
		"broker: {ack_wait: 30}":  `broker.ack_wait: is "30"`,
		"broker: {copies: 256}":   `broker.copies: is "256"; it must be a whole number from 0 to 255`,
		"broker: {offset: 40000}": `broker.offset: is "40000"; it must be a whole number from -32768 to 32767`,
		"broker: {peers: [[a]]}":  `broker.peers[0]: is a list`,
		"broker: {peers: {a: b}}": `broker.peers: is a group of keys; it must be a list`,
		"broker: {share: 2}":      `broker: share is above 1`,
		"brokers: {url: a}":       `unknown section "brokers"`,
	} {
		require.ErrorContains(t, parse(t, text).Section("broker", new(brokerKeys)), "execconfig: app.yaml:1: "+want)
	}
	t.Setenv("HEDDLE_BROKER_TLS_FLIE", "a")
	assert.ErrorContains(t, parse(t, "").Section("broker", new(brokerKeys)), "HEDDLE_BROKER_TLS_FLIE: unknown variable")
}
