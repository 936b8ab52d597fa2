package otlpfx

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyTheDefaultEndpointIsMadePlain(t *testing.T) {
	assert.True(t, traces.usesDefaultEndpoint())
	t.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "https://collector.example")
	assert.False(t, traces.usesDefaultEndpoint())
	assert.True(t, metrics.usesDefaultEndpoint())
	t.Setenv("OTEL_EXPORTER_OTLP_CERTIFICATE", "ca.pem")
	assert.False(t, metrics.usesDefaultEndpoint())
}
