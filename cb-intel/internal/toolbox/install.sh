# shellcheck shell=sh
# The call of one of these functions follows. All but the first two run in a sandbox with no repository.
set -eu
export NO_COLOR=1 npm_config_update_notifier=false npm_config_fetch_retries=1 npm_config_fetch_retry_mintimeout=500
export PIP_RETRIES=1 PIP_DISABLE_PIP_VERSION_CHECK=1 CARGO_NET_RETRY=1

# suitable PROGRAM OLDEST wants that version or a later one, with the same first number.
suitable() {
	found=$({ "$1" --version || "$1" version; } 2>/dev/null | grep -Eo '[0-9]+\.[0-9]+\.[0-9]+' | head -n 1)
	[ "${found%%.*}" = "${2%%.*}" ] && printf '%s\n' "$2" "$found" | sort -cV 2>/dev/null
}

# has_node OLDEST wants that series or any later.
has_node() { found=$(node --version) && found=${found#v} && [ "${found%%.*}" -ge "$1" ]; }

# adopt PROGRAM OLDEST takes a copy of the host's from stdin.
adopt() {
	tar -xf -
	suitable "$PWD/bin/$1" "$2"
}

need() { command -v "$1" >/dev/null || { echo "error: the sandbox has no $1; install it on the host" && exit 127; }; }

with_go() {
	need go
	GOBIN=$PWD/bin GOTOOLCHAIN=auto CGO_ENABLED=0 go install -v "$@"
}

with_npm() {
	need npm
	case $1 in
	bun@*) scripts=--no-ignore-scripts ;; # which put its binary in place
	*) scripts=--ignore-scripts ;;
	esac
	npm install --global --prefix "$PWD" "$scripts" --no-audit --no-fund --loglevel=http "$@"
}

with_pip() {
	need python3
	python3 -m pip install --only-binary=:all: --target "$PWD" "$@"
}

# The host's rustup comes on stdin, if it has one.
with_rustup() {
	mkdir /tmp/host
	tar -xf - -C /tmp/host
	PATH=/tmp/host/bin:$PATH
	need rustup
	RUSTUP_HOME=$PWD/rustup rustup toolchain install "$1" --profile minimal -c rust-analyzer -c rust-src --no-self-update
	ln -s rustup/toolchains/*/bin bin
}

# with_debian PINS MIRROR... unpacks Debian's build of rust-analyzer, which needs no more of a system than glibc 2.36.
with_debian() {
	for program in curl ar xz sha256sum; do need $program; done
	pins=$1 machine=$(uname -m)
	shift
	mkdir -p /tmp/debian bin lib/rustlib/src/rust libexec
	arch=$(echo "$machine" | sed 's/x86_64/amd64/; s/aarch64/arm64/')
	echo "$pins" | grep "^$arch " >/tmp/pins || { echo "error: no build is known for $machine" && exit 1; }
	while read -r _ sum archive time file; do
		echo "fetching ${file##*/}"
		download "$sum" "$archive" "$file" "$@" "https://snapshot.debian.org/archive/$archive/$time"
		ar p ~/package data.tar.xz | tar -xJf - -C /tmp/debian
	done </tmp/pins
	mv /tmp/debian/usr/bin/rust-analyzer libexec
	mv /tmp/debian/usr/src/rustc-*/library lib/rustlib/src/rust
	find /tmp/debian -path "*/$machine-linux-gnu/lib*.so*" -exec mv {} lib \;
	# The compiler and build scripts inherit this path, so the system's own libraries stay ahead.
	cat >bin/rust-analyzer <<-END
		#!/bin/sh
		LD_LIBRARY_PATH=/usr/lib/$machine-linux-gnu:/usr/lib64:/usr/lib:$PWD/lib exec $PWD/libexec/rust-analyzer "\$@"
	END
	chmod +x bin/rust-analyzer
	bin/rust-analyzer --version
}

# download SHA256 ARCHIVE FILE MIRROR... leaves the file in ~/package. A mirror drops a package once it has a newer.
download() {
	sum=$1 archive=$2 file=$3
	shift 3
	for mirror; do
		case $mirror in */"$archive" | */"$archive"/*) ;; *) continue ;; esac
		curl --fail --silent --location --connect-timeout 30 --max-filesize 200M --output ~/package "$mirror/$file" || continue
		echo "$sum  $HOME/package" | sha256sum -c >/dev/null 2>&1 && return
		echo "error: ${file##*/} from $mirror does not match its pinned SHA-256"
	done
	echo "error: cannot download ${file##*/}" && return 1
}

# with_conda PREFIX SPEC... installs from conda-forge those packages of the solution whose names start with the prefix.
# Conda's own library does it, and checks each against the channel's digest.
with_conda() {
	need python3
	python3 -m pip install --quiet --only-binary=:all: --target /tmp/rattler py-rattler==0.28.0
	PYTHONPATH=/tmp/rattler python3 -u - "$@" <<-'END'
		import asyncio, os, sys
		from rattler import Channel, ChannelConfig, VirtualPackage, install, solve
		alias = os.environ.get("CONDA_CHANNEL_ALIAS")
		channel = Channel("conda-forge", ChannelConfig(alias) if alias else None)
		async def main():
		    solution = await solve([channel], sys.argv[2:], virtual_packages=VirtualPackage.detect())
		    records = [r for r in solution if r.name.normalized.startswith(sys.argv[1])]
		    print("fetching", *(r.file_name for r in records))
		    await install(records, os.getcwd(), show_progress=False)
		try:
		    asyncio.run(main())
		except Exception as problem:
		    sys.exit(f"error: {problem}")
	END
	rm -rf include share/doc share/man
}

# Each of these fetches one small package, only so that the proxy learns which hosts that takes.
reach_go() { need go && cd /tmp && go mod download golang.org/x/sync@v0.10.0; }

reach_npm() { need npm && cd /tmp && npm pack ms@2.1.3; }

reach_yarn() {
	cd /tmp && echo '{}' >package.json
	YARN_HTTP_PROXY=$HTTP_PROXY YARN_HTTPS_PROXY=$HTTPS_PROXY yarn add ms@2.1.3
}

reach_pip() { need python3 && python3 -m pip download --only-binary=:all: --dest /tmp six==1.16.0; }

reach_cargo() {
	need cargo
	cargo init --vcs none /tmp/reach
	cd /tmp/reach
	echo 'itoa = "1"' >>Cargo.toml
	cargo fetch
}
