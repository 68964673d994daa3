#!/usr/bin/env bash
# dist.sh programs VERSION PREFIX OUT packs what make install has put in PREFIX: as an archive, and for Linux as a .deb.
# dist.sh guest VERSION DIR ARCH OUT packs the guest that make guest has put in DIR.
#
# Every archive holds one folder, which is laid out as a prefix. So they all unpack into one place.
set -euo pipefail
umask 022
top=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# archive NAME OUT packs the folder NAME of the work directory, with the files that its links name.
archive() {
	local owner=(--owner 0 --group 0)
	tar --version | grep -q GNU || owner=(--uid 0 --gid 0)
	tar -C "$work" "${owner[@]}" --numeric-owner -czhf "$2/$1.tar.gz" "$1"
	echo "$2/$1.tar.gz"
}

# notices PREFIX prints the licence of each module that is linked into a program there, and Go's own.
notices() {
	local module dir
	go version -m "$1"/bin/* | awk '$1 == "dep" && $2 !~ /^code-browser\// { print $2 }' | sort -u |
		xargs go -C "$top" list -m -f '{{.Path}}@{{.Version}} {{.Dir}}' | cat <(echo "$(go env GOVERSION) $(go env GOROOT)") - |
		while read -r module dir; do
			printf '\n======== %s\n\n' "$module"
			[[ ! -d $dir ]] || find "$dir/" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -exec cat {} +
		done
}

# package VERSION PREFIX OUT builds the .deb.
package() {
	local root=$work/deb version=${1#v} arch libc
	# Before the first tag a version is a commit, which does not sort. The time of the commit does.
	[[ $version == [0-9]*.* ]] || version=0~$(git -C "$top" log -1 --format=%ct 2>/dev/null || date +%s).$version
	version=${version//-/+}
	arch=$(go env GOARCH)
	libc=$(cat "$2"/bin/* | LC_ALL=C grep -aoE 'GLIBC_2\.[0-9]+' | sort -uV | tail -n 1)

	mkdir -p "$root/DEBIAN"
	cp -R "$2" "$root/usr"
	mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
	gzip -9n "$root"/usr/share/man/man1/*
	cat >"$root/DEBIAN/control" <<-CONTROL
		Package: code-browser
		Version: $version
		Architecture: $arch
		Maintainer: ${DEBFULLNAME:-The cb project} <${DEBEMAIL:-root@localhost}>
		Installed-Size: $(du -sk "$root/usr" | cut -f1)
		Depends: git (>= 1:2.36), libc6 (>= ${libc#GLIBC_})
		Suggests: $([[ $arch == amd64 ]] && echo qemu-system-x86 || echo qemu-system-arm), openssh-client
		Section: devel
		Priority: optional
		Description: read and review changes in the terminal
		 cb shows whole files with the change marked in them, knows the code's symbols
		 and callers, keeps reviews in a local store, exports them to GitHub, and runs
		 the code under review only in sandboxes.
	CONTROL
	dpkg-deb --root-owner-group -Zgzip --build "$root" "$3/code-browser_${version}_$arch.deb" >/dev/null
	echo "$3/code-browser_${version}_$arch.deb"
}

programs() {
	local name doc=$2/share/doc/code-browser
	name=cb-$1-$(go env GOOS)-$(go env GOARCH)
	notices "$2" >"$doc/THIRD-PARTY"
	chmod -R u=rwX,go=rX "$2"
	ln -s "$2" "$work/$name"
	archive "$name" "$3"
	if command -v dpkg-deb >/dev/null && [[ $(go env GOOS) == linux ]]; then
		package "$@"
	else
		echo "dist: no .deb was made; that takes dpkg-deb, on Linux" >&2
	fi
}

guest() {
	local name=cb-guest-$1-$3
	local lib=$work/$name/lib/code-browser/guest doc=$work/$name/share/doc/code-browser/guest
	mkdir -p "$lib" "$doc"
	ln -s "$2/kernel-$3" "$2/root-$3.erofs" "$lib"
	cp "$top"/guest/{*.sh,*.config,packages} "$top/packaging/GUEST-SOURCES" "$doc"
	archive "$name" "$4"
}

case ${1:-}:$# in
programs:4 | guest:5)
	mkdir -p "${!#}"
	"$@"
	;;
*)
	echo "usage: dist.sh programs VERSION PREFIX OUT | guest VERSION DIR ARCH OUT" >&2
	exit 2
	;;
esac
