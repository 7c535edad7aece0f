# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Kernels by short name. Each is a directory of the cache with vmlinuz, config,
# release (its uname -r), build (its headers) and lib/modules.

# shellcheck source=tests/vm/cache.sh
. "$(dirname "${BASH_SOURCE[0]}")/cache.sh"
# shellcheck source=tests/vm/toolchain.sh
. "$VM/toolchain.sh"

NEWEST_SUITE=$BASE_SUITE-backports

# dependency SUITE ARCH PACKAGE REGEX: what PACKAGE depends on that matches.
dependency()
{
	apt_for "$1" "$2" apt-cache -t "$1" depends --important "$3" |
		awk -v want="$4" '$2 ~ want { print $2 }'
}

# Exact versions leave the mirror, so follow the suite's metapackage.
make_stock_kernel()
{
	local suite=$1 arch=$2 flavour=$3 release image headers

	image=$(dependency "$suite" "$arch" "linux-image-$flavour" '^linux-image-[0-9]')
	release=${image#linux-image-}
	headers=linux-headers-$release
	# shellcheck disable=SC2046 # one word for each package
	unpack "$suite" "$arch" . "$image" "$headers" \
		$(dependency "$suite" "$arch" "$image" '^linux-(base|binary|modules)-[0-9]') \
		$(dependency "$suite" "$arch" "$headers" '^linux-headers-.*-common')
	unpack "$suite" amd64 . "$(dependency "$suite" "$arch" "$headers" '^linux-kbuild')"

	[[ -d lib ]] || ln -s usr/lib lib
	ln -s "usr/src/$headers" build
	ln -s build/.config config
	ln -s "$(find boot usr/lib -type f -name 'vmlinuz*' -print -quit 2>/dev/null)" vmlinuz
	sed -i "s|/usr/src/|$PWD&|" build/Makefile
	depmod -b . "$release" 2>/dev/null
	echo "$release" >release
}

# make_source [PATTERN]...: Debian's newest kernel source, or part of it.
make_source()
{
	local package

	package=$(dependency "$NEWEST_SUITE" amd64 linux-source '^linux-source-')
	unpack "$NEWEST_SUITE" amd64 package "$package"
	xz -dc -T0 "package/usr/src/$package.tar.xz" |
		tar -x --strip-components=1 --no-same-owner \
			--exclude='*/drivers/gpu/drm/amd/include' --wildcards "$@"
	rm -r package
}

# Prints the directory of Debian's newest kernel source.
kernel_source()
{
	cached source make_source
}

# Prints a directory with the few scripts of that source that CI runs.
kernel_scripts()
{
	cached source-scripts make_source '*/tools/perf/tests/shell/lock_contention.sh' \
		'linux-*/scripts/'{checkpatch.pl,spelling.txt,const_structs.checkpatch}
}

# make_own_kernel NAME CHECKSUM: builds from tests/vm/config/{base,NAME}.
make_own_kernel()
{
	local name=$1 source make missing

	source=$(kernel_source)
	# Lockdep asks for data symbols only to print nicer names.
	sed -i '/select KALLSYMS_ALL/d' "$source/lib/Kconfig.debug"
	cat "$VM/config/base" "$VM/config/$name" >wanted
	# shellcheck disable=SC2207 # the variables hold no spaces
	make=(in_toolchain source make -s -C "$source" "O=$PWD/build" KBUILD_BUILD_USER=lockmon
	      $(kernel_make_variables "$name"))
	"${make[@]}" "KCONFIG_ALLCONFIG=$PWD/wanted" allnoconfig
	if missing=$(grep CONFIG_ wanted | grep -vxFf build/.config); then
		die "the $name kernel is not configured with: $missing"
	fi
	"${make[@]}" "-j$(nproc)" bzImage modules
	ln -s build/arch/x86/boot/bzImage vmlinuz
	ln -s build/.config config
	cp build/include/config/kernel.release release
}

# kernel NAME: prints the directory of that kernel.
kernel()
{
	local recipe

	case $1 in
	5.10)	recipe=(make_stock_kernel bullseye amd64 cloud-amd64) ;;
	6.1)	recipe=(make_stock_kernel bookworm amd64 cloud-amd64) ;;
	6.12)	recipe=(make_stock_kernel trixie amd64 cloud-amd64) ;;
	newest)	recipe=(make_stock_kernel "$NEWEST_SUITE" amd64 cloud-amd64) ;;
	rt)	recipe=(make_stock_kernel "$NEWEST_SUITE" amd64 rt-amd64) ;;
	arm64)	recipe=(make_stock_kernel "$NEWEST_SUITE" arm64 cloud-arm64) ;;
	debug | clang)
		recipe=(make_own_kernel "$1"
			"$(grep -h CONFIG_ "$VM/config/base" "$VM/config/$1" | cksum)") ;;
	*)
		die "no kernel '$1': try 5.10 6.1 6.12 newest rt arm64 debug clang" ;;
	esac
	cached "kernel-$1" "${recipe[@]}"
}

kernel_arch()
{
	case $1 in
	arm64)	echo arm64 ;;
	*)	echo amd64 ;;
	esac
}

kernel_toolchain()
{
	case $1 in
	arm64)		echo cross ;;
	debug | clang)	echo source ;;
	*)		echo modules ;;
	esac
}

kernel_make_variables()
{
	case $1 in
	5.10)	echo CC=gcc-12 ;;
	arm64)	echo ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- ;;
	clang)	echo LLVM=1 ;;
	esac
}
