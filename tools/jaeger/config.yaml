# Jaeger with its traces in memory. It listens on loopback alone, where its
# defaults would bind every interface.
service:
  extensions: [jaeger_storage, jaeger_query]
  pipelines:
    traces:
      receivers: [otlp]
      exporters: [jaeger_storage_exporter]
  telemetry:
    metrics:
      level: none
    logs:
      level: warn

extensions:
  jaeger_storage:
    backends:
      memory:
        memory:
          max_traces: 100000
  jaeger_query:
    storage:
      traces: memory
    enable_tracing: false
    ui:
      assets_path: "${env:JAEGER_UI:-}"
    http:
      endpoint: "127.0.0.1:${env:JAEGER_QUERY_PORT:-16686}"
    grpc:
      endpoint: "127.0.0.1:0"

receivers:
  otlp:
    protocols:
      http:
        endpoint: "127.0.0.1:${env:JAEGER_OTLP_PORT:-4318}"

exporters:
  jaeger_storage_exporter:
    trace_storage: memory
