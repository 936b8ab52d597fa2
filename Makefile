LINT := bin/golangci-lint
MODULES := . $(patsubst %/go.mod,%,$(wildcard bench/go.mod))

.PHONY: test lint

# Everything that CI checks.
test: lint
	set -e; for module in $(MODULES); do (cd $$module && go test -race -timeout 30m ./...); done

lint: $(LINT)
	set -e; for module in $(MODULES); do (cd $$module && go vet ./... && $(CURDIR)/$(LINT) run); done

$(LINT): tools/lint/go.mod tools/lint/go.sum
	cd tools/lint && go build -o $(CURDIR)/$@ github.com/golangci/golangci-lint/v2/cmd/golangci-lint

-include $(wildcard tools/*.mk)
