# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The guest's file system: an initramfs, which every kernel can mount with no
# driver. It is a row of cpio archives, all cached but the last.

# Whole packages of the base layer. BusyBox stands in for everything else.
BASE_PACKAGES=(bash coreutils diffutils findutils grep sed mawk jq kmod stress-ng
	       util-linux sysvinit-utils busybox ncurses-base libgcc-s1)
# What the tool links against, so that no run has to copy it.
BASE_LIBRARIES=(libmnl0 libjansson4 libelf1t64 libdw1t64 zlib1g libncurses6 libncursesw6)

needed_libraries()
{
	{ readelf -d "$@" 2>/dev/null || true; } |
		sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | sort -u
}

# add_libraries STAGE ROOT PRESENT FILE...
# Copies what the FILEs need from ROOT into STAGE, unless PRESENT has it.
add_libraries()
{
	local stage=$1 root=$2 present=$3 library found added=()
	shift 3

	mkdir -p "$stage/usr/lib"
	for library in $(needed_libraries "$@"); do
		found=$(find "$stage/usr/lib" "$present/usr/lib" -maxdepth 2 -name "$library")
		[[ -z $found ]] || continue
		found=$(find "$root"/usr/lib/*-linux-gnu -maxdepth 2 -name "$library" -print -quit)
		[[ -n $found ]] || die "no $library under $root/usr/lib"
		cp -L "$found" "$stage/usr/lib/"
		added+=("$found")
	done
	((${#added[@]} == 0)) || add_libraries "$stage" "$root" "$present" "${added[@]}"
}

# archive DIR: prints DIR as a cpio archive.
archive()
{
	(cd "$1" && find . | cpio --quiet -o -H newc -R 0:0)
}

# stage_packages ARCH PRESENT PACKAGE...
# Fills ./root with the packages and only those libraries that they load.
stage_packages()
{
	local arch=$1 present=$2 programs
	shift 2

	unpack_root "$arch" full "$@"
	merge_usr root
	unpack "$BASE_SUITE" "$arch" root "$@"
	rm -rf root/usr/share/{doc,info,locale,man,bash-completion} root/usr/lib/*/gconv
	mapfile -t programs < <(find root/usr -type f \( -perm -100 -o -name '*.so*' \))
	add_libraries root full "$present" "${programs[@]}"
}

make_base_layer()
{
	local arch=$1 applet
	shift

	stage_packages "$arch" root libc6 "$@"
	mkdir -p root/{dev,etc,proc,root,run,sys,tmp,out,usr/local/bin}
	ln -s bash root/usr/bin/sh
	ln -s mawk root/usr/bin/awk
	for applet in clear cpio free gunzip gzip hexdump hostname ip kill mount \
		      ps strings sysctl tar time umount uptime usleep xxd zcat; do
		[[ -e root/usr/bin/$applet ]] || ln -s busybox "root/usr/bin/$applet"
	done
	printf '%s\n' root:x:0:0::/root:/bin/bash nobody:x:65534:65534::/:/bin/bash \
		>root/etc/passwd
	printf '%s\n' root:x:0: nogroup:x:65534: >root/etc/group
	archive root >layer.cpio
	rm -r full
}

# base_layer ARCH: prints a directory with root/ and its layer.cpio.
base_layer()
{
	cached "guest-$1" make_base_layer "$1" "${BASE_PACKAGES[@]}" "${BASE_LIBRARIES[@]}"
}

make_package_layer()
{
	local base

	base=$(base_layer "$1")
	stage_packages "$1" "$base/root" "$2"
	archive root >layer.cpio
	rm -r full
}

# package_layer ARCH PACKAGE: the same for one more Debian package.
package_layer()
{
	cached "guest-$1-$2" make_package_layer "$1" "$2"
}

# stage_file STAGE ARCH HOST_PATH[:GUEST_PATH]
# Copies a file or directory, and the host's libraries that the guest lacks.
# Without a guest path, a program goes on the PATH and anything else in /root.
stage_file()
{
	local stage=$1 from=${3%%:*} to=${3#*:} base

	base=$(base_layer "$2")
	[[ -e $from ]] || from=$(command -v "$from") || die "no file or program '${3%%:*}'"
	if [[ $3 != *:* && -f $from && -x $from ]]; then
		to=/usr/local/bin/${from##*/}
	elif [[ $3 != *:* ]]; then
		to=/root/$(basename "$from")
	fi
	mkdir -p "$stage/${to%/*}"
	cp -rLT "$from" "$stage/$to"
	[[ -d $from ]] || add_libraries "$stage" "${LIBRARY_ROOT:-}" "$base/root" "$from"
}

# stage_stock_modules STAGE KERNEL_DIR MODULE...: with what they depend on.
stage_stock_modules()
{
	local stage=$1 dir=$2 release file
	shift 2

	release=$(<"$dir/release")
	# With this list, modprobe succeeds for what is built into the kernel.
	find "$dir/lib/modules/$release/" -maxdepth 1 -name 'modules.builtin*' \
		-exec cp -t "$stage/lib/modules/$release" {} +
	modprobe -d "$dir" -S "$release" --show-depends -a "$@" |
		awk '$1 == "insmod" { print $2 }' | while read -r file; do
		install -D -m 644 "$file" "$stage/lib/modules/$release/kernel/${file##*/}"
	done
}
