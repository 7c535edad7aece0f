#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# package.sh dist|deb|rpm [DIRECTORY]
#
# Makes the release tarball, or packages from it, in DIRECTORY (default: build/).

set -euo pipefail
umask 022

top=$(cd "$(dirname "$0")/.." && pwd)
version=$(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' "$top/dkms.conf")
name=lockmon-$version

die()
{
	echo "package.sh: $*" >&2
	exit 1
}

need()
{
	command -v "$1" >/dev/null || die "$1 was not found. Install $2."
}

# A release holds the files that git tracks. It lists them in MANIFEST, so that
# packages can also be built from an unpacked release, without git.
stage_release()
{
	local maintainer

	cd "$top"
	mkdir "$work/$name"
	if [[ -e .git ]]; then
		git ls-files >"$work/$name/MANIFEST"
		: "${SOURCE_DATE_EPOCH:=$(git log -1 --format=%ct)}"
	elif [[ -f MANIFEST ]]; then
		cp MANIFEST "$work/$name"
		: "${SOURCE_DATE_EPOCH:=$(date -r MANIFEST +%s)}"
	else
		die "$top is neither a git clone nor an unpacked release"
	fi
	tar -c --verbatim-files-from -T "$work/$name/MANIFEST" | tar -x -C "$work/$name"

	cd "$work/$name"
	sed "s/@VERSION@/$version/" packaging/lockmon.spec.in >lockmon.spec
	maintainer=$(sed -n 's/^Maintainer: //p' packaging/debian/control)
	printf '%s\n' "lockmon ($version) unstable; urgency=medium" "" \
		"  * Release $version." "" \
		" -- $maintainer  $(date -uRd "@$SOURCE_DATE_EPOCH")" >packaging/debian/changelog
	tar -c -C "$work" --sort=name --owner=0 --group=0 --numeric-owner --mode=go=u-w \
		"--mtime=@$SOURCE_DATE_EPOCH" "$name" | gzip -9n >"$work/$name.tar.gz"
}

make_dist()
{
	cp "$work/$name.tar.gz" "$work/out"
}

make_deb()
{
	need dpkg-buildpackage dpkg-dev
	cp -r packaging/debian .
	dpkg-buildpackage --build=binary --no-sign --no-pre-clean >&2
	cp "$work"/*.deb "$work/out"
}

make_rpm()
{
	local options=(--define "_topdir $work/rpm")

	need rpmbuild "rpm-build (on Debian, rpm)"
	# On Debian, rpm's database is empty, so its check of build dependencies would fail.
	rpm -q rpm &>/dev/null || options+=(--nodeps)
	rpmbuild "${options[@]}" -ta "$work/$name.tar.gz" >&2
	find "$work/rpm" -name '*.rpm' -exec cp -t "$work/out" {} +
}

[[ $# -le 2 && ${1:-} =~ ^(dist|deb|rpm)$ ]] || die "usage: package.sh dist|deb|rpm [DIRECTORY]"
out=$(realpath -m "${2:-$top/build}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$out" "$work/out"

stage_release
"make_$1"
for file in "$work"/out/*; do
	mv "$file" "$out"
	echo "$out/${file##*/}"
done
