package otlpfx

import (
	"fmt"
	"net/url"
	"os"
	"strings"
)

// signal is a kind of telemetry, as variables spell it. Its methods read the
// variables that the exporters do not.
type signal string

const (
	traces  signal = "TRACES"
	metrics signal = "METRICS"
)

func lookUp(name string) string { return strings.ToLower(strings.TrimSpace(os.Getenv(name))) }

// setting returns the signal's own variable, or else the general one.
func (s signal) setting(suffix string) (name, value string) {
	if name = "OTEL_EXPORTER_OTLP_" + string(s) + "_" + suffix; lookUp(name) == "" {
		name = "OTEL_EXPORTER_OTLP_" + suffix
	}
	return name, lookUp(name)
}

// enabled refuses what would otherwise export nothing, without a word.
func (s signal) enabled() (bool, error) {
	name := "OTEL_" + string(s) + "_EXPORTER"
	switch exporter := lookUp(name); {
	case lookUp("OTEL_SDK_DISABLED") == "true" || exporter == "none":
		return false, nil
	case exporter != "" && exporter != "otlp":
		return false, fmt.Errorf("otlpfx: %s is %q; the choices are otlp, none", name, exporter)
	}
	// Only the exporter of traces speaks JSON. The other ignores the variable.
	if name, protocol := s.setting("PROTOCOL"); protocol != "" && protocol != "http/protobuf" && (protocol != "http/json" || s != traces) {
		return false, fmt.Errorf("otlpfx: %s is %q; for %s, use http/protobuf and the collector's HTTP port, usually 4318", name, protocol, strings.ToLower(string(s)))
	}
	// Given a URL that does not parse, an exporter falls back to localhost.
	if name, endpoint := s.setting("ENDPOINT"); endpoint != "" {
		if u, err := url.Parse(endpoint); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return false, fmt.Errorf("otlpfx: %s must be a URL that begins with http:// or https://", name)
		}
	}
	return true, nil
}

// usesDefaultEndpoint reports whether nothing says where or how to connect. The
// exporters would then speak TLS to localhost:4318, where a local collector
// expects plain HTTP.
func (s signal) usesDefaultEndpoint() bool {
	for _, suffix := range []string{"ENDPOINT", "INSECURE", "CERTIFICATE", "CLIENT_CERTIFICATE"} {
		if _, value := s.setting(suffix); value != "" {
			return false
		}
	}
	return true
}
