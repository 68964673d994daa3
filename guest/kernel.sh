#!/usr/bin/env bash
# kernel.sh ARCH WORK OUT builds the guest kernel as the file OUT, from Debian's source package.
set -euo pipefail
arch=$1 work=$2 out=$3
here=$(cd "$(dirname "$0")" && pwd)

case $arch in
amd64) flags=(ARCH=x86_64 CROSS_COMPILE=x86_64-linux-gnu-) target=vmlinux image=vmlinux ;;
arm64) flags=(ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-) target=Image image=arch/arm64/boot/Image ;;
esac
# Fixed, so that the builder's name is not in every sandbox.
flags+=(KBUILD_BUILD_USER=cb KBUILD_BUILD_HOST=guest)

# The graphics drivers' headers are a third of the tree.
tar -xf /usr/src/linux-source-6.12.tar.xz -C "$work" --strip-components 1 --exclude '*/drivers/gpu/drm/amd/include/*'
cd "$work"
grep -h '^CONFIG' "$here/kernel.config" "$here/kernel.$arch.config" >wanted.config
make -s "${flags[@]}" KCONFIG_ALLCONFIG=wanted.config allnoconfig
if sed 's/^# \(CONFIG.*\) is not set/\1=n/' .config | grep -vxFf - wanted.config >&2; then
	echo "Kconfig dropped the options above; add what they depend on to kernel.config" >&2
	exit 1
fi
make -s "${flags[@]}" -j "$(nproc)" "$target"
cp "$image" "$out"
