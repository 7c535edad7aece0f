# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Compilers for the guests. Debian's newest headers need a newer gcc and glibc
# than the host may have, so builds run in a sandbox over an unpacked root.

TOOLCHAIN_BASE=(bash dash coreutils diffutils findutils grep sed mawk make kmod
		gcc libc6-dev libelf1t64 libdw1t64 libssl3t64 libxxhash0)

make_toolchain()
{
	unpack_root amd64 . "$@"
	mkdir -p proc dev tmp
	# What update-alternatives would have made.
	ln -s mawk usr/bin/awk
	ln -s gcc usr/bin/cc
	[[ ! -e usr/bin/bison ]] || ln -s bison.yacc usr/bin/yacc
}

# toolchain modules|cross|source: prints the root of that toolchain.
toolchain()
{
	local extra

	case $1 in
	modules)
		extra=(gcc-12 sparse) ;;
	cross)
		extra=(gcc-aarch64-linux-gnu libc6-dev-arm64-cross pkgconf) ;;
	source)
		extra=(bc bison flex perl python3-minimal libpython3-stdlib gzip
		       xz-utils pkgconf clang lld llvm libelf-dev libdw-dev
		       libssl-dev libtraceevent-dev libcap-dev libzstd-dev) ;;
	esac
	cached "toolchain-$1" make_toolchain "${TOOLCHAIN_BASE[@]}" "${extra[@]}"
}

# in_toolchain NAME COMMAND...
# COMMAND sees the cache and, read-only, the checkout, at their usual paths.
# With the NAME "host", it just runs, with whatever compilers this machine has.
in_toolchain()
{
	local root

	if [[ $1 == host ]]; then
		env -u MAKEFLAGS "${@:2}"
		return
	fi
	root=$(toolchain "$1")
	shift
	bwrap --die-with-parent --ro-bind "$root/usr" /usr --ro-bind "$root/etc" /etc \
		--symlink usr/bin /bin --symlink usr/sbin /sbin \
		--symlink usr/lib /lib --symlink usr/lib64 /lib64 \
		--dev /dev --ro-bind /proc /proc --tmpfs /tmp \
		--ro-bind "$TOP" "$TOP" --bind "$CACHE" "$CACHE" \
		--clearenv --setenv PATH /usr/bin:/usr/sbin \
		--setenv DEB_BUILD_ARCH amd64 --setenv DEB_HOST_ARCH amd64 "$@"
}
