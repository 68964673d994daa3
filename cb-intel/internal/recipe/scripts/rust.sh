# shellcheck shell=sh disable=SC2154 # common.sh sets out
export CARGO_TARGET_DIR="$CB_STATE/target" CARGO_NET_RETRY=1 RUSTUP_AUTO_INSTALL=0
analyzer=$(command -v rust-analyzer) || analyzer=

# contained prints the root of a container's own toolchain: the one that the project names if that is there.
contained() {
	own=$(echo "$PATH" | sed 's|/tools/[^:]*:||g')
	env PATH="$own" rustc --print sysroot || (cd / && env PATH="$own" rustc --print sysroot)
}

# With no better one, rust-analyzer does best with the cargo and the compiler that it came with.
if [ -n "${CB_TOOLCHAIN:-}" ]; then
	PATH=$CB_TOOLCHAIN/bin:$PATH
elif [ "$CB_PLACE" != sandbox ] && root=$(contained 2>/dev/null); then
	export PATH="$root/bin:$PATH" RUSTUP_TOOLCHAIN="$root"
elif [ -n "$analyzer" ]; then
	PATH=${analyzer%/*}:$PATH
fi

at_hand() { (cd / && cargo --version >/dev/null && rustc --version); }

# library finds the source of the standard library: the toolchain's, or else that which came with rust-analyzer.
library() {
	inside=lib/rustlib/src/rust/library
	[ ! -d "$(rustc --print sysroot)/$inside" ] || return 0
	RUST_SRC_PATH=$(cd -P "${analyzer%/*}/../$inside" 2>/dev/null && pwd) && export RUST_SRC_PATH
}

fetch() {
	cargo fetch
	library || { echo "error: the standard library has no source; install rust-src" && return 1; }
}

index() {
	library || true
	emit "$analyzer" scip . --output "$out"
}

serve() {
	library || true
	exec "$analyzer"
}
