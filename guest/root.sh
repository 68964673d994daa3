#!/usr/bin/env bash
# root.sh ARCH WORK OUT builds the guest's root file system as the erofs image OUT. It must run as root.
set -euo pipefail
arch=$1 work=$2 out=$3
here=$(cd "$(dirname "$0")" && pwd)

# The devcontainer CLI is one bundle without dependencies. Later versions need a newer Node.js than Debian's.
cli_version=0.91.0
cli_sha256=d83e2291a799818ea8abfba634f0bb699f05a8df21376feefb07bb631844f41f
cli=$work/$(cd "$work" && npm pack --silent --ignore-scripts "@devcontainers/cli@$cli_version")
sha256sum --check --quiet <<<"$cli_sha256  $cli"

mmdebstrap --quiet --mode root --variant essential --architectures "$arch" \
	--include "$(grep -v '^#' "$here/packages" | xargs)" \
	--dpkgopt 'path-exclude=/usr/share/doc/*' --dpkgopt 'path-include=/usr/share/doc/*/copyright' \
	--dpkgopt 'path-exclude=/usr/share/man/*' --dpkgopt 'path-exclude=/usr/share/locale/*' \
	trixie "$work/root"
# mmdebstrap copies these from the machine that it runs on.
rm -f "$work/root/etc/hostname" "$work/root/etc/resolv.conf"
mkdir -p "$work/root/usr/lib/devcontainer"
tar --extract --file "$cli" --directory "$work/root/usr/lib/devcontainer" --strip-components 1 --no-same-owner
chmod 755 "$work/root/usr/lib/devcontainer/devcontainer.js"
ln -s ../lib/devcontainer/devcontainer.js "$work/root/usr/bin/devcontainer"
mkfs.erofs --quiet -z lz4 "$out" "$work/root"
