PREFIX   ?= /usr/local
REPO     ?= .
BIN      ?= $(CURDIR)/bin
FUZZTIME ?= 10s
ARCH     ?= $(shell go env GOARCH)

# zsh, fish and sh leave the tilde of PREFIX=~/.local as it is, and the recipes quote their paths.
untilde = $(if $(filter ~ ~/%,$(firstword $1)),$(HOME)$(patsubst ~%,%,$1),$1)
override PREFIX := $(call untilde,$(PREFIX))
override REPO   := $(call untilde,$(REPO))

PROGRAMS := cb cb-egress cb-git cb-intel cb-mcp cb-regcache cb-store cb-view cb-vm
INSTALLS := $(PROGRAMS) cb-parse cb-server cb-agent cb-sshd
MODULES  := lib $(PROGRAMS) guest packaging e2e
PACKAGES := $(MODULES:%=./%/...)

VERSION = $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
# Only what is installed uses the real review store.
CHANNEL = development
# Programs refuse to talk across builds, so the id must change whenever their sources do.
BUILD_ID = $(shell { echo $(CHANNEL); find lib $(PROGRAMS) guest -type f ! -name '*_test.go' ! -path '*/testdata/*' | LC_ALL=C sort | \
	git hash-object --stdin-paths; } | git hash-object --stdin | cut -c1-12)
LDFLAGS = -s -w -X code-browser/lib/build.Version=$(VERSION) -X code-browser/lib/build.ID=$(BUILD_ID) \
	-X code-browser/lib/build.Channel=$(CHANNEL)
BUILD = go build -buildvcs=false -ldflags '$(LDFLAGS)' -o '$(BIN)/'

# Every build and check then shares one cache, wherever the checkout is.
export GOFLAGS += -trimpath

GUEST_DIR = $(DESTDIR)$(PREFIX)/lib/code-browser/guest
SHARE_DIR = $(DESTDIR)$(PREFIX)/share
DOC_DIR   = $(SHARE_DIR)/doc/code-browser
DIST     ?= $(CURDIR)/dist
# The end-to-end tests share one build, which has no guest image beside it.
test test-full test-docker: export CB_E2E_BIN = $(abspath $(BIN))/e2e

# golangci-lint's cache holds absolute paths, and gives wrong findings when two checkouts share it.
LINT_CACHE = $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/golangci-lint/$(shell pwd | git hash-object --stdin | cut -c1-12)

.PHONY: build vz guest run install uninstall dist dist-guest test-dist soak test test-full test-docker test-limits cross lint bench fuzz pin-images tidy clean

# Without cgo the programs are static, and skip the dynamic linker at every start. Only SQLite and tree-sitter need it.
build:
	CGO_ENABLED=0 $(BUILD) $(filter-out ./cb-store,$(PROGRAMS:%=./%))
	$(if $(filter cb-store,$(PROGRAMS)),CGO_ENABLED=1 $(BUILD) ./cb-store)
	CGO_ENABLED=1 $(BUILD) ./cb-intel/cb-parse $(if $(filter cb-vm,$(PROGRAMS)),./cb-vm/cb-server)
	CGO_ENABLED=0 GOOS=linux $(BUILD) ./guest/cb-agent ./guest/cb-sshd
	$(if $(filter Darwin,$(shell uname -s)),@$(MAKE) vz || printf '\n***\n*** %s\n***\n\n' \
		'cb-vz DID NOT BUILD: see above. All else works; install QEMU to have sandboxes.' >&2)

# The helper for the Virtualization framework. Its go.sum is resolved here, outside the checkout's sources.
vz:
	rm -f '$(BIN)/cb-vz'
	cp cb-vm/cb-vz/go.mod '$(BIN)/vz.mod'
	GOWORK=off CGO_ENABLED=1 go -C cb-vm/cb-vz build -mod=mod -modfile='$(abspath $(BIN))/vz.mod' -trimpath -o '$(abspath $(BIN))/vz.unsigned'
	codesign --force --sign - --entitlements cb-vm/cb-vz/entitlements.plist '$(BIN)/vz.unsigned'
	mv '$(BIN)/vz.unsigned' '$(BIN)/cb-vz'

guest:
	guest/build.sh $(ARCH) '$(BIN)/guest'

run: build
	'$(BIN)/cb' open '$(REPO)' $(ARGS)

install:
	$(MAKE) build CHANNEL=release
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 $(INSTALLS:%='$(BIN)/%') '$(DESTDIR)$(PREFIX)/bin'
	test ! -f '$(BIN)/cb-vz' || install -m 755 '$(BIN)/cb-vz' '$(DESTDIR)$(PREFIX)/bin'
	go run ./packaging/share '$(BIN)' '$(SHARE_DIR)' $(PROGRAMS)
	install -d '$(DOC_DIR)/docs'
	install -m 644 *.md '$(DOC_DIR)'
	install -m 644 docs/* '$(DOC_DIR)/docs'
	test ! -d '$(BIN)/guest' || { install -d '$(GUEST_DIR)' && install -m 644 '$(BIN)'/guest/* '$(GUEST_DIR)'; }

uninstall:
	rm -f $(INSTALLS:%='$(DESTDIR)$(PREFIX)/bin/%') '$(DESTDIR)$(PREFIX)/bin/cb-vz'
	rm -f $(foreach file,man/man1/%.1 bash-completion/completions/% fish/vendor_completions.d/%.fish zsh/site-functions/_%,\
		$(PROGRAMS:%='$(SHARE_DIR)/$(file)'))
	rm -rf '$(GUEST_DIR)' '$(DOC_DIR)'

dist:
	rm -rf '$(DIST)/prefix'
	$(MAKE) install BIN='$(DIST)/build' PREFIX='$(DIST)/prefix' DESTDIR=
	packaging/dist.sh programs '$(VERSION)' '$(abspath $(DIST))/prefix' '$(DIST)'
	rm -rf '$(DIST)/prefix' '$(DIST)/build'

dist-guest: guest
	packaging/dist.sh guest '$(VERSION)' '$(abspath $(BIN))/guest' $(ARCH) '$(DIST)'

test:
	go test -race $(TESTFLAGS) $(filter-out ./e2e/...,$(PACKAGES))
	$(MAKE) build BIN="$$CB_E2E_BIN"
	go test -count=1 $(TESTFLAGS) ./e2e/...
	test "$$(uname -s)" != Linux || go test -count=1 -tags remote -parallel 4 $(TESTFLAGS) ./e2e/sandbox

# The tests tagged newgit need repository formats that only a recent git has. Those tagged clients drive the proxy
# with curl, npm and pip, and ask real package managers for their registries. Others of them fetch pictures and run Mermaid.
# Those tagged schema hold requests to GitHub's published schema, and qemu runs the sandboxes' tests in a VM.
# Those tagged indexers run the real indexers and language servers, and browser opens previews in Chromium.
test-full: test guest
	tools=$$(.ci/tool git) && PATH="$$tools:$$PATH" go test -count=1 -tags newgit -skip '^TestSinceShows' $(TESTFLAGS) ./cb-git/...
	python=$$(.ci/tool python3) && npm=$$(.ci/tool npm) && curl=$$(.ci/tool curl) && gem=$$(.ci/tool gem) && cargo=$$(.ci/tool cargo) && \
		PATH="$$python:$$npm:$$curl:$$gem:$$cargo:$$PATH" go test -count=1 -tags clients -run '^TestEgress(Carries|Discovers)' $(TESTFLAGS) ./e2e
	curl=$$(.ci/tool curl) && PATH="$$curl:$$PATH" go test -tags clients $(TESTFLAGS) ./cb-intel/internal/toolbox
	npm=$$(.ci/tool npm) && curl=$$(.ci/tool curl) && mermaid=$$(.ci/mermaid) && \
		PATH="$$npm:$$curl:$$PATH" CB_MERMAID=$$mermaid go test -count=1 -tags clients -run '^TestPictures' $(TESTFLAGS) ./e2e
	curl=$$(.ci/tool curl) && PATH="$$curl:$$PATH" go test -count=1 -tags clients -run '^TestCurl' $(TESTFLAGS) ./e2e/server
	CB_GITHUB_SCHEMA=$$(.ci/github-schema) go test -count=1 -tags schema -run 'GitHubsSchema$$|^TestEachCommentGoes' $(TESTFLAGS) ./e2e
	npm=$$(.ci/tool npm) && indexers=$$(.ci/indexers) && \
		PATH="$$npm:$$PATH" CB_INDEXERS=$$indexers go test -count=1 -timeout 30m -tags indexers -run '^TestIndexers' $(TESTFLAGS) ./e2e
	chromium=$$(.ci/tool chromium) && PATH="$$chromium:$$PATH" go test -count=1 -tags browser -run '^TestPreviewsInABrowser' $(TESTFLAGS) ./e2e
	qemu=$$(.ci/tool qemu) && PATH="$$qemu:$$PATH" CB_GUEST='$(abspath $(BIN))/guest' go test -count=1 -tags qemu $(TESTFLAGS) ./e2e/sandbox
	qemu=$$(.ci/tool qemu) && ssh=$$(.ci/tool ssh) && \
		PATH="$$qemu:$$ssh:$$PATH" CB_GUEST='$(abspath $(BIN))/guest' go test -count=1 -tags qemu -run '^Test(SSH|AVM)' $(TESTFLAGS) ./e2e/boxes

# Docker in an emulated machine takes too long for CI.
test-docker: guest
	$(MAKE) build BIN="$$CB_E2E_BIN"
	qemu=$$(.ci/tool qemu) && registry=$$(.ci/tool docker-registry) && busybox=$$(.ci/tool busybox) && \
		PATH="$$busybox:$$registry:$$qemu:$$PATH" CB_GUEST='$(abspath $(BIN))/guest' go test -count=1 -timeout 2h -tags docker $(TESTFLAGS) ./e2e/docker

# What ships, installed and used by an ordinary user. Packing the guest takes too long for CI.
test-dist:
	rm -rf '$(DIST)'
	$(MAKE) dist dist-guest
	qemu=$$(.ci/tool qemu) && PATH="$$qemu:$$PATH" CB_DIST='$(abspath $(DIST))' CB_E2E_BIN=unused \
		go test -count=1 -tags dist,qemu $(TESTFLAGS) ./e2e/packages

# Inputs of the largest size take too long for CI.
test-limits: build
	CB_E2E_BIN='$(abspath $(BIN))' go test -count=1 -timeout 30m -tags limits -v $(TESTFLAGS) ./e2e/limits $(ARGS)

soak: build
	CB_E2E_BIN='$(abspath $(BIN))' go test -count=1 -timeout 0 -tags soak -v ./e2e/soak $(ARGS)

cross:
	GOOS=darwin GOARCH=arm64 CGO_ENABLED=0 go build $(PACKAGES)
	GOOS=linux GOARCH=arm64 CGO_ENABLED=0 go build $(PACKAGES)

fuzz:
	@set -e; for dir in $$(grep -rl --include='*_test.go' '^func Fuzz' $(MODULES) | xargs -n 1 dirname | sort -u); do \
		for target in $$(sed -n 's/^func \(Fuzz[[:alnum:]_]*\).*/\1/p' $$dir/*_test.go); do \
			echo "$$dir $$target"; go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) ./$$dir; \
		done; \
	done

lint:
	@unformatted=$$(gofmt -l $(MODULES)) && test -z "$$unformatted" || { echo "run gofmt on: $$unformatted"; exit 1; }
	go vet -tags newgit,browser,clients,schema,indexers $(PACKAGES)
	GOLANGCI_LINT_CACHE='$(LINT_CACHE)' golangci-lint run --build-tags newgit,browser,clients,schema,indexers $(PACKAGES)
	GOLANGCI_LINT_CACHE='$(LINT_CACHE)' golangci-lint run --build-tags dist,soak,limits,qemu,inguest,docker ./e2e/boxes/... ./e2e/sandbox/... ./e2e/docker/... ./guest/... ./e2e/packages/... ./e2e/soak/... ./e2e/limits/...
	GOLANGCI_LINT_CACHE='$(LINT_CACHE)' golangci-lint run --build-tags remote ./e2e/sandbox/...
	shellcheck .ci/run .ci/tool .ci/github-schema .ci/indexers .ci/mermaid cb-intel/internal/*/*.sh cb-intel/internal/recipe/scripts/*.sh cb-mcp/internal/box/*.sh guest/*.sh packaging/*.sh
	actionlint .github/workflows/*.yml

bench: build
	CB_GUEST="$${CB_GUEST:-$(abspath $(BIN))/guest}" go run ./e2e/bench -bin '$(BIN)' $(ARGS)

pin-images:
	go run ./cb-regcache/tools/pin $(ARGS) lib/images/pins.txt

tidy:
	for module in $(MODULES); do (cd $$module && GOWORK=off go mod tidy) || exit; done

clean:
	rm -rf '$(BIN)' '$(DIST)'
