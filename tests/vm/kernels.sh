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

# make_tree_kernel TREE CHECKSUM: a kernel that someone else has built. It is only read.
make_tree_kernel()
{
	local tree=$1

	ln -s "$tree" build
	ln -s build/.config config
	ln -s "$(tree_image)" vmlinuz
	cp build/include/config/kernel.release release
	mkdir -p "lib/modules/$(<release)/kernel"
	(cd build && find . -name '*.ko' -exec cp --parents -t "$OLDPWD/lib/modules/$(<"$OLDPWD/release")/kernel" {} +)
	cp build/modules.builtin* build/modules.order "lib/modules/$(<release)" 2>/dev/null || true
	depmod -b . "$(<release)" 2>/dev/null
}

tree_image()
{
	local image

	[[ -n ${KERNEL_TREE:-} ]] || die "set KERNEL_TREE to the directory in which a kernel was built"
	for image in "$KERNEL_TREE"/arch/{x86/boot/bzImage,arm64/boot/Image}; do
		[[ ! -f $image || ! -f $KERNEL_TREE/Module.symvers ]] || { realpath "$image"; return; }
	done
	die "$KERNEL_TREE has no built kernel. It needs an image and Module.symvers, as 'make all' leaves."
}

# kernel_id NAME: prints a word that tells this kernel's files in the cache from others'.
kernel_id()
{
	if [[ $1 == tree ]]; then
		echo "tree-$(tree_image | cksum | cut -d' ' -f1)"
	else
		echo "$1"
	fi
}

# kernel_like NAME: prints the name that scenarios know this kernel by. A tree gets the nearest.
kernel_like()
{
	local dir

	case $1 in
	fp)	echo clang; return ;;
	tree)	dir=$(kernel tree) ;;
	*)	echo "$1"; return ;;
	esac
	if grep -qx CONFIG_ARM64=y "$dir/config"; then
		echo arm64
	elif grep -qx CONFIG_PREEMPT_RT=y "$dir/config"; then
		echo rt
	# Some vendors' kernels have the tracepoints, but no lock that fires them.
	elif grep -q __tracepoint_contention_begin "$dir/build/kernel/locking/semaphore.o"; then
		echo 6.12
	else
		echo 5.10
	fi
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
	tree)
		tree_image >/dev/null
		recipe=(make_tree_kernel "$(realpath "$KERNEL_TREE")" "$(cksum <"$(tree_image)")") ;;
	debug | clang | fp | kcsan)
		recipe=(make_own_kernel "$1"
			"$(grep -h CONFIG_ "$VM/config/base" "$VM/config/$1" | cksum)") ;;
	*)
		die "no kernel '$1': try 5.10 6.1 6.12 newest rt arm64 debug clang fp kcsan tree" ;;
	esac
	cached "kernel-$(kernel_id "$1")" "${recipe[@]}"
}

kernel_arch()
{
	case $(kernel_like "$1") in
	arm64)	echo arm64 ;;
	*)	echo amd64 ;;
	esac
}

kernel_toolchain()
{
	case $1 in
	arm64)		echo cross ;;
	debug | clang | fp | kcsan) echo source ;;
	tree)		echo host ;;
	*)		echo modules ;;
	esac
}

kernel_make_variables()
{
	case $1 in
	5.10)	echo CC=gcc-12 ;;
	arm64)	echo ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- ;;
	clang)	echo LLVM=1 ;;
	tree)	echo "${KERNEL_MAKE:-}" ;;
	esac
}
