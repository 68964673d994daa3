# shellcheck shell=sh disable=SC2154 # common.sh sets out

# rust-analyzer needs the cargo, the compiler and the library sources of its own toolchain.
if analyzer=$(command -v rust-analyzer); then
	PATH=${analyzer%/*}:$PATH
fi
export CARGO_TARGET_DIR="$CB_STATE/target" CARGO_NET_RETRY=1

at_hand() { (cd / && rustc --version); }

fetch() {
	cargo fetch
	if [ ! -d "$(rustc --print sysroot)/lib/rustlib/src/rust/library" ]; then
		echo "error: the standard library has no source; install rust-src on the host" && return 1
	fi
}

index() { emit rust-analyzer scip . --output "$out"; }

serve() { exec rust-analyzer; }
