SHELL := bash
.SHELLFLAGS := -euo pipefail -c

MODULES := $(shell hack/modules.sh)
# The modules that users import. Their tests need only Go.
LIBRARIES := $(filter-out ./conformance,$(MODULES))
TOOLS = $(shell hack/tools.sh --bin)

TESTFLAGS ?=
FUZZTIME ?= 30s
BENCH ?= .
BENCHFLAGS ?= -benchmem

# $(call each,MODULES,COMMAND) runs the command in every module, and fails at the end if any run did.
each = @status=0; for module in $(1); do echo "== $$module: $(2)"; (cd $$module && $(2)) || status=1; done; exit $$status

.PHONY: test test-oldest race generate build vet tidy-check cross lint download conformance conformance-full install-check fuzz bench apidiff

test:
	$(call each,$(LIBRARIES),go test $(TESTFLAGS) ./...)

# The root module, with the Go release that its go.mod names.
test-oldest: download
	hack/tools.sh go-oldest
	PATH='$(TOOLS)/go-oldest/bin':"$$PATH" GOROOT= GOTOOLCHAIN=local CGO_ENABLED=0 sh -c 'go version && go test ./...'

race:
	$(call each,$(LIBRARIES),go test -race -timeout 30m ./...)

generate:
	go test ./checker -run RulesPage -update

build:
	$(call each,$(MODULES),go build ./...)

vet:
	$(call each,$(MODULES),go vet ./...)

tidy-check:
	$(call each,$(MODULES),go mod tidy -diff)

# Only these packages have code for other systems. Vet covers their tests too.
cross:
	GOOS=windows GOARCH=amd64 go vet ./internal/atomicfile ./pathutil
	GOOS=darwin GOARCH=arm64 go vet ./internal/atomicfile ./pathutil

# The linter's cache holds absolute paths, and loses nolint comments once they are gone. So each checkout has its own.
lint: export GOLANGCI_LINT_CACHE = $(dir $(TOOLS))lint-cache/$(firstword $(shell pwd -P | cksum))
lint:
	hack/tools.sh lint
	$(call each,$(MODULES),'$(TOOLS)/golangci-lint' run --allow-serial-runners ./...)

download:
	$(call each,$(MODULES),go mod download)

# The tests have no network, so all that they need is fetched first.
conformance: download
	hack/tools.sh conformance
	cd conformance && go test -p 1 -count 1 -timeout 20m ./...

# Every case of the sweeps that "make conformance" only samples.
conformance-full: download
	hack/tools.sh conformance
	cd conformance && CLUSTERCFG_FULL=1 go test -p 1 -count 1 -timeout 0 ./...

install-check:
	hack/check-install.sh

fuzz:
	hack/fuzz.sh $(FUZZTIME)

bench: download
	$(call each,$(MODULES),go test -p 1 -timeout 0 -run '^$$' -bench '$(BENCH)' $(BENCHFLAGS) ./...)

apidiff:
	hack/apidiff.sh $(or $(BASE),$(error name the commit to compare with: make apidiff BASE=COMMIT))
