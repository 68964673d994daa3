#!/usr/bin/env bash
# root.sh ARCH WORK OUT builds the guest's root file system as the erofs image OUT. It must run as root.
set -euo pipefail
arch=$1 work=$2 out=$3
here=$(cd "$(dirname "$0")" && pwd)

mmdebstrap --quiet --mode root --variant essential --architectures "$arch" \
	--include "$(grep -v '^#' "$here/packages" | xargs)" \
	--dpkgopt 'path-exclude=/usr/share/doc/*' --dpkgopt 'path-include=/usr/share/doc/*/copyright' \
	--dpkgopt 'path-exclude=/usr/share/man/*' --dpkgopt 'path-exclude=/usr/share/locale/*' \
	trixie "$work/root"
# mmdebstrap copies these from the machine that it runs on.
rm -f "$work/root/etc/hostname" "$work/root/etc/resolv.conf"
mkfs.erofs --quiet -z lz4 "$out" "$work/root"
