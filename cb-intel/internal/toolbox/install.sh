# shellcheck shell=sh
# The call of one of these functions follows. All but suitable run in a tool's folder, in a sandbox with no repository.
set -eu
export NO_COLOR=1 npm_config_update_notifier=false npm_config_fetch_retries=1 npm_config_fetch_retry_mintimeout=500
export PIP_RETRIES=1 PIP_DISABLE_PIP_VERSION_CHECK=1 CARGO_NET_RETRY=1

# suitable PROGRAM OLDEST wants that version or a later one, with the same first number.
suitable() {
	found=$({ "$1" --version || "$1" version; } 2>/dev/null | grep -Eo '[0-9]+\.[0-9]+\.[0-9]+' | head -n 1)
	[ "${found%%.*}" = "${2%%.*}" ] && printf '%s\n' "$2" "$found" | sort -CV
}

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
