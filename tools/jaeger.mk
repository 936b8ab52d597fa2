JAEGER_UI := bin/jaeger-ui
JAEGER_QUERY_PORT ?= 16686
JAEGER_OTLP_PORT ?= 4318
CONDA ?= micromamba

.PHONY: jaeger jaeger-build jaeger-ui

# A first build takes minutes, which should not count toward a test's timeout.
test: jaeger-build

jaeger-build:
	go -C tools/jaeger tool -n jaeger >/dev/null

# Jaeger on 127.0.0.1, until Ctrl-C.
jaeger: jaeger-build
	@echo "Jaeger takes OTLP at http://127.0.0.1:$(JAEGER_OTLP_PORT) and shows traces at http://127.0.0.1:$(JAEGER_QUERY_PORT)"
	@test -d $(JAEGER_UI) || echo "Only its API works until 'make jaeger-ui' has fetched the web UI."
	@JAEGER_UI="$(abspath $(wildcard $(JAEGER_UI)))" JAEGER_QUERY_PORT=$(JAEGER_QUERY_PORT) JAEGER_OTLP_PORT=$(JAEGER_OTLP_PORT) \
		go -C tools/jaeger tool jaeger --config config.yaml

# Jaeger's Go module lacks the web UI, so take it from conda-forge's release.
jaeger-ui: $(JAEGER_UI)/index.html

$(JAEGER_UI)/index.html:
	$(CONDA) create -y -q -p "$(CURDIR)/bin/jaeger-release" --override-channels -c conda-forge jaeger-all-in-one=1.31.0
	go -C tools/jaeger run ./unpackui "$(CURDIR)/bin/jaeger-release/bin/jaeger-all-in-one" "$(CURDIR)/$(JAEGER_UI)"
	rm -rf bin/jaeger-release
