BENCH_DOCS ?= $(CURDIR)/docs

.PHONY: bench

# Runs every suite, and rewrites the figures of docs/performance.md and its chart.
bench:
	cd bench && go run . -suite all -docs "$(BENCH_DOCS)" $(BENCH_FLAGS)
