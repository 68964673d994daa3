PREFIX   ?= /usr/local
REPO     ?= .
BIN      ?= $(CURDIR)/bin
FUZZTIME ?= 10s

PROGRAMS := cb cb-egress cb-git cb-intel cb-store cb-view cb-vm
INSTALLS := $(PROGRAMS) cb-parse cb-agent
MODULES  := lib $(PROGRAMS) guest e2e
PACKAGES := $(MODULES:%=./%/...)

VERSION = $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
# Only what is installed uses the real review store.
CHANNEL = development
# Programs refuse to talk across builds, so the id must change whenever their sources do.
BUILD_ID = $(shell { echo $(CHANNEL); find lib $(PROGRAMS) guest -type f ! -name '*_test.go' ! -path '*/testdata/*' | LC_ALL=C sort | \
	git hash-object --stdin-paths; } | git hash-object --stdin | cut -c1-12)
LDFLAGS = -s -w -X code-browser/lib/build.Version=$(VERSION) -X code-browser/lib/build.ID=$(BUILD_ID) \
	-X code-browser/lib/build.Channel=$(CHANNEL)
BUILD = go build -trimpath -buildvcs=false -ldflags '$(LDFLAGS)' -o '$(BIN)/'

# golangci-lint's cache holds absolute paths, and gives wrong findings when two checkouts share it.
LINT_CACHE = $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/golangci-lint/$(shell pwd | git hash-object --stdin | cut -c1-12)

.PHONY: build run install uninstall test test-full cross lint bench fuzz tidy clean

# Without cgo the programs are static, and skip the dynamic linker at every start. Only SQLite and tree-sitter need it.
build:
	CGO_ENABLED=0 $(BUILD) $(filter-out ./cb-store,$(PROGRAMS:%=./%))
	$(if $(filter cb-store,$(PROGRAMS)),CGO_ENABLED=1 $(BUILD) ./cb-store)
	CGO_ENABLED=1 $(BUILD) ./cb-intel/cb-parse
	CGO_ENABLED=0 GOOS=linux $(BUILD) ./guest/cb-agent

run: build
	'$(BIN)/cb' open '$(REPO)' $(ARGS)

install:
	$(MAKE) build CHANNEL=release
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 $(INSTALLS:%='$(BIN)/%') '$(DESTDIR)$(PREFIX)/bin'

uninstall:
	rm -f $(INSTALLS:%='$(DESTDIR)$(PREFIX)/bin/%')

test:
	go test -race $(TESTFLAGS) $(filter-out ./e2e/...,$(PACKAGES))
	go test -count=1 $(TESTFLAGS) ./e2e/...

# The tests tagged newgit need repository formats that only a recent git has. Those tagged clients drive the proxy
# with curl, npm and pip, and ask real package managers for their registries.
# Those tagged schema hold requests to GitHub's published schema.
test-full: test
	tools=$$(.ci/tool git) && PATH="$$tools:$$PATH" go test -count=1 -tags newgit $(TESTFLAGS) ./cb-git/...
	python=$$(.ci/tool python3) && npm=$$(.ci/tool npm) && curl=$$(.ci/tool curl) && gem=$$(.ci/tool gem) && cargo=$$(.ci/tool cargo) && \
		PATH="$$python:$$npm:$$curl:$$gem:$$cargo:$$PATH" go test -count=1 -tags clients -run '^TestEgress(Carries|Discovers)' $(TESTFLAGS) ./e2e
	CB_GITHUB_SCHEMA=$$(.ci/github-schema) go test -count=1 -tags schema -run 'GitHubsSchema$$|^TestEachCommentGoes' $(TESTFLAGS) ./e2e

cross:
	GOOS=darwin GOARCH=arm64 CGO_ENABLED=0 go build $(PACKAGES)

fuzz:
	@set -e; for dir in $$(grep -rl --include='*_test.go' '^func Fuzz' $(MODULES) | xargs -n 1 dirname | sort -u); do \
		for target in $$(sed -n 's/^func \(Fuzz[[:alnum:]_]*\).*/\1/p' $$dir/*_test.go); do \
			echo "$$dir $$target"; go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) ./$$dir; \
		done; \
	done

lint:
	@unformatted=$$(gofmt -l $(MODULES)) && test -z "$$unformatted" || { echo "run gofmt on: $$unformatted"; exit 1; }
	go vet -tags newgit,clients,schema $(PACKAGES)
	GOLANGCI_LINT_CACHE='$(LINT_CACHE)' golangci-lint run --build-tags newgit,clients,schema $(PACKAGES)
	shellcheck .ci/run .ci/tool .ci/github-schema

bench: build
	go run ./e2e/bench -bin '$(BIN)' $(ARGS)

tidy:
	for module in $(MODULES); do (cd $$module && GOWORK=off go mod tidy) || exit; done

clean:
	rm -rf '$(BIN)'
