#!/usr/bin/env bash
# pin.sh >debian.txt lists Debian 12's rust-analyzer and the libraries that it needs beyond glibc and gcc's, as apt has
# verified them. Run it on Debian 12, and keep RustAnalyzer's version in step.
set -euo pipefail
packages=(rust-web-analyzer rust-web-src libstd-rust-web-1.96
	libllvm22 libbsd0 libedit2 libffi8 libicu72 liblzma5 libmd0 libtinfo6 libxml2 libz3-4 libzstd1 zlib1g)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

for arch in amd64 arm64; do
	mkdir -p "$arch/lists/partial"
	apt=(apt-get -qq -o "Dir::State=$work/$arch" -o Dir::State::status=/dev/null -o "Dir::Cache=$work/$arch"
		-o "APT::Architecture=$arch" -o "APT::Architectures=$arch" -o Acquire::Languages=none)
	"${apt[@]}" update >&2
	"${apt[@]}" download --print-uris "${packages[@]}" |
		sed -E "s|^'.*/(debian[a-z-]*)/(pool/.*)' .* SHA256:(.*)|$arch \3 \1 $(date -u +%Y%m%dT%H%M%SZ) \2|"
done
