#!/usr/bin/env bash
# build.sh ARCH OUT puts the guest's kernel and root file system for amd64 or arm64 in the directory OUT.
#
# Each is built only if its inputs have changed, and kept in CB_TOOLS, by default in the user's cache. Root on Debian
# builds them in place, installing what that needs. Anyone else needs podman or docker.
set -euo pipefail
arch=${1:-} out=${2:-}
here=$(cd "$(dirname "$0")" && pwd)
tools=${CB_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/code-browser-tools}
if [[ $arch != amd64 && $arch != arm64 || -z $out ]]; then
	echo "usage: guest/build.sh amd64|arm64 OUT" >&2
	exit 2
fi

digest() { (cd "$here" && cat "$@") | if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -c1-16; }
kernel=$tools/guest/kernel-$arch-$(digest kernel.sh kernel.config "kernel.$arch.config")
root=$tools/guest/root-$arch-$(digest root.sh packages)
mkdir -p "$tools/guest" "$out"

# build PART FILE PACKAGE... runs PART.sh unless its result is there.
build() {
	local part=$1 file=$2 work
	shift 2
	[[ -f $file ]] && return
	echo "guest: building the $part for $arch, which takes some minutes" >&2
	apt-get update -qq
	DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$@" >/dev/null
	work=$(mktemp -d)
	chmod 755 "$work"
	# shellcheck disable=SC2064 # the name is meant to be fixed now
	trap "rm -rf --one-file-system '$work'" EXIT
	"$here/$part.sh" "$arch" "$work" "$file.$$"
	chmod 644 "$file.$$"
	mv "$file.$$" "$file"
	rm -rf --one-file-system "$work"
}

if [[ -f $kernel && -f $root ]]; then
	:
elif [[ $EUID == 0 && -f /etc/debian_version ]]; then
	compiler=() emulator=() npm=()
	command -v npm >/dev/null || npm=(npm ca-certificates)
	if [[ $arch != "$(dpkg --print-architecture)" ]]; then
		compiler=(gcc-aarch64-linux-gnu) emulator=(qemu-user-static binfmt-support arch-test)
		[[ $arch == amd64 ]] && compiler=(gcc-x86-64-linux-gnu)
	fi
	build kernel "$kernel" linux-source-6.12 make gcc libc6-dev flex bison bc libelf-dev xz-utils "${compiler[@]}"
	build root "$root" mmdebstrap erofs-utils debian-archive-keyring mount "${emulator[@]}" "${npm[@]}"
elif engine=$(command -v podman || command -v docker); then
	"$engine" run --rm --privileged --platform "linux/$arch" --env CB_TOOLS=/tools \
		--volume "$here:/guest:ro" --volume "$tools:/tools" debian:trixie /guest/build.sh "$arch" /tmp/out
else
	echo "guest: the image is built on Debian as root, or in a container; install podman or docker" >&2
	exit 1
fi

ln -sf "$kernel" "$out/kernel-$arch"
ln -sf "$root" "$out/root-$arch.erofs"
