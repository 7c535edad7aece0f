# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Builds of this checkout for the guests. They happen in the cache, one
# directory for each checkout, so the work tree stays clean.

# shellcheck source=tests/vm/kernels.sh
. "$(dirname "${BASH_SOURCE[0]}")/kernels.sh"

BUILDS=$CACHE/builds/$(cksum <<<"$TOP" | cut -d' ' -f1)
mkdir -p "$BUILDS"

# For these, the module is always built with warnings as errors, so the linter and the tests share a build.
STRICT_KERNELS=(5.10 6.12 newest)
# BTF for a module is slow to make, and nothing here reads it.
NO_BTF=(CONFIG_DEBUG_INFO_BTF= CONFIG_DEBUG_INFO_BTF_MODULES= CONFIG_PAHOLE_VERSION=0)

# sync_sources DIR PATH...
# Copies these paths of the checkout into DIR, by content, so that kbuild
# rebuilds what changed. Prints a checksum of them all.
sync_sources()
(
	local dir=$1
	shift

	cd "$TOP"
	touch "$dir/.sources"
	find "$@" -type f ! -name '.*' ! -name '*.o' ! -name '*.ko' ! -name '*.mod*' \
		! -name modules.order ! -name Module.symvers | sort >"$dir/.sources.new"
	comm -23 "$dir/.sources" "$dir/.sources.new" | (cd "$dir" && xargs -r rm -f)
	mv "$dir/.sources.new" "$dir/.sources"
	rsync -pc --files-from="$dir/.sources" . "$dir"
	cd "$dir"
	xargs cksum <.sources | cksum
)

# build_modules KERNEL PART [VARIABLE=VALUE]...
# PART is lockmon, lockmon-verify, or a directory of the checkout with a Kbuild.
# Prints the directory of the .ko files, which a failed build leaves as it was.
build_modules()
(
	local name=$1 part=$2 headers sources subdir=. dir state
	shift 2

	dir=$BUILDS/$(kernel_id "$name")/${part//\//-}
	# A checker does not change what is built.
	[[ $# == 0 || $* == C=2 ]] || dir+=-$(cksum <<<"$*" | cut -d' ' -f1)
	case $part in
	lockmon | lockmon-verify)
		sources=(Kbuild dkms.conf module include scripts/kernel-features.sh)
		[[ " ${STRICT_KERNELS[*]} " != *" $name "* ]] || set -- W=1 KCFLAGS=-Werror "$@" ;;
	*)
		sources=("$part")
		subdir=$part ;;
	esac
	[[ $part != lockmon-verify ]] || set -- LOCKMON_VERIFY=1 "$@"
	if [[ -n ${NO_BUILD:-} && -f $dir/built ]]; then
		echo "$dir/out"
		return
	fi

	headers=$(kernel "$name")/build
	mkdir -p "$dir"/{src,out}
	exec {lock}>"$dir/lock"
	flock "$lock"
	[[ ! $headers/../.made -nt $dir/src ]] || rm -rf "$dir"/{built,src}
	mkdir -p "$dir/src"
	state=$(sync_sources "$dir/src" "${sources[@]}")
	# A checker's verdict is its output, so it has to run again.
	if [[ ! -f $dir/built || $(<"$dir/built") != "$state" || $* == *C=2* ]]; then
		note "building $part for $name"
		# shellcheck disable=SC2046 # one word for each variable
		in_toolchain "$(kernel_toolchain "$name")" make -s "-j$(nproc)" \
			-C "$headers" "M=$(realpath "$dir/src/$subdir")" \
			$(kernel_make_variables "$name") "${NO_BTF[@]}" "$@" modules >&2 ||
			die "cannot build $part for $name"
		if [[ $part == lockmon-verify ]]; then
			rsync "$dir/src/lockmon.ko" "$dir/out/lockmon-verify.ko"
		else
			rsync "$dir/src/$subdir"/*.ko "$dir/out/"
		fi
		echo "$state" >"$dir/built"
	fi
	echo "$dir/out"
)

# make_for ARCH MAKE_ARGUMENT...: make, with a compiler and libraries for ARCH.
make_for()
{
	local arch=$1 sysroot
	shift

	if [[ $arch == amd64 ]]; then
		make -s "-j$(nproc)" "$@"
		return
	fi
	sysroot=$(cached "sysroot-$arch" unpack_root "$arch" . libc6-dev libmnl-dev \
		libjansson-dev libelf-dev libdw-dev zlib1g-dev libncurses-dev libiberty-dev)
	in_toolchain cross env "PKG_CONFIG_SYSROOT_DIR=$sysroot" \
		"PKG_CONFIG_LIBDIR=$sysroot/usr/lib/aarch64-linux-gnu/pkgconfig" \
		make -s "-j$(nproc)" "CC=aarch64-linux-gnu-gcc --sysroot=$sysroot" "$@"
}

# build_tool ARCH: prints the path of lockmon.
build_tool()
(
	local dir=$BUILDS/tool-$1

	mkdir -p "$dir"
	exec {lock}>"$dir.lock"
	flock "$lock"
	if [[ -z ${NO_BUILD:-} || ! -f $dir.last ]]; then
		make_for "$1" -C "$TOP/user" "O=$dir" >&2 || die "cannot build the tool"
		rsync -p "$dir/lockmon" "$dir.last"
	fi
	echo "$dir.last"
)

# build_programs ARCH DIR|MAKEFILE
# Builds each DIR/*.c, or all that MAKEFILE puts in bin/, and prints where.
build_programs()
(
	local dir=$BUILDS/${2//\//-}-$1 makefile=$TOP/$2

	[[ -f $makefile ]] || makefile=$VM/programs.mk
	mkdir -p "$dir/bin"
	exec {lock}>"$dir.lock"
	flock "$lock"
	make_for "$1" -k -f "$makefile" -C "$dir" "TOP=$TOP" "SOURCES=$TOP/$2" >&2 ||
		[[ -n ${NO_BUILD:-} ]] || die "cannot build $2"
	echo "$dir/bin"
)
