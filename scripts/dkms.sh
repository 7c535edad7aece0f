#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Manages the module for the packages, the installer and the kernel hook. Run the
# copy in /usr/src/lockmon-VERSION/scripts: it acts on that version.
#
# dkms.sh add                does "build", and fails if the running kernel then lacks
#                            this version: with 3 if it still has the old module
# dkms.sh build [KERNEL]...  registers the source with DKMS, then builds, signs and
#                            installs the module where it is missing or stale; by
#                            default for every kernel
# dkms.sh remove             removes this version from DKMS; a loaded module stays loaded
# dkms.sh discard [KERNEL]   deletes the old modules that an upgrade kept in
#                            /lib/modules/KERNEL/lockmon-old
# dkms.sh unload             unloads the module, unless it is in use
# dkms.sh reload             replaces a loaded module with this version, and
#                            restarts lockmon.service if it was running

set -u
PATH=$PATH:/usr/sbin:/sbin
version=$(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' "$(dirname "$0")/../dkms.conf")
module=lockmon/$version

is_registered()
{
	[ -d "/var/lib/dkms/$module" ]
}

# A chroot or a container sees the host's module in /sys, but must leave it alone.
is_loaded()
{
	[ -d /sys/module/lockmon ] &&
		[ "$(stat -c %d:%i /)" = "$(stat -L -c %d:%i /proc/1/root)" ] &&
		! systemd-detect-virt --quiet --container 2>/dev/null
}

# die LINE...
die()
{
	printf 'lockmon: %s\n' "$@" >&2
	exit 1
}

has_headers()
{
	[ -e "/lib/modules/$1/build/Makefile" ]
}

has_old_module()
{
	[ -d "/lib/modules/$1/lockmon-old" ]
}

# DKMS's status is not enough: it stays the same if the kernel's modules are deleted.
is_installed()
{
	file=$(modinfo -k "$1" -n lockmon 2>/dev/null) && [ -f "$file" ] &&
		[ "$file" = "${file%/lockmon-old/*}" ] &&
		dkms status "$module" -k "$1" | grep -q ': installed'
}

# Prints the directory in which DKMS keeps its build for a kernel.
built_directory()
{
	echo "/var/lib/dkms/$module/$1"/*/module
}

# checksum headers|image KERNEL: prints nothing if that part of the kernel is not installed.
checksum()
(
	cd "/lib/modules/$2" || exit
	files=$(case $1 in
	headers)
		find -L build/.config build/Module.symvers build/include build/arch/*/include \
			source/include source/arch/*/include -type f | LC_ALL=C sort ;;
	image)
		find -L vmlinuz "/boot/vmlinuz-$2" -type f | head -n 1 ;;
	esac 2>/dev/null)
	[ -z "$files" ] || echo "$files" | xargs -d '\n' cat | cksum
)

# save_checksums DIRECTORY KERNEL
save_checksums()
{
	for part in headers image; do
		checksum $part "$2" >"$1/$part.sum"
	done
}

# is_stale DIRECTORY KERNEL: whether the module there is for an earlier build of that
# kernel. It would still load, and then read the kernel's structures at the wrong offsets.
is_stale()
{
	part=image
	! has_headers "$2" || part=headers
	[ -s "$1/$part.sum" ] && now=$(checksum $part "$2") && [ -n "$now" ] &&
		[ "$now" != "$(cat "$1/$part.sum")" ]
}

# DKMS forgets the source when its last build is removed, as with the last kernel.
register()
{
	is_registered || dkms add "$module"
}

unbuild()
{
	[ ! -d "$(built_directory "$1")" ] || { dkms remove "$module" -k "$1" && register; }
}

discard()
{
	for old in /lib/modules/${1:-*}/lockmon-old; do
		[ -d "$old" ] || continue
		rm -r "$old"
		depmod "$(echo "$old" | cut -d/ -f4)"
	done
}

build_for()
{
	kept=/lib/modules/$1/lockmon-old
	# An old module that came without checksums is taken to match today's kernel.
	[ ! -d "$kept" ] || [ -e "$kept/image.sum" ] || save_checksums "$kept" "$1"
	if is_stale "$(built_directory "$1")" "$1" || is_stale "$kept" "$1"; then
		echo "lockmon: kernel $1 has changed, so the module that was built for it is removed" >&2
		unbuild "$1"
		discard "$1"
	fi
	if ! has_headers "$1"; then
		echo "lockmon: skipping kernel $1, because its headers are not installed" >&2
		return 0
	fi
	# A module without a checksum was built by DKMS on its own, from unknown headers.
	if [ -s "$(built_directory "$1")/headers.sum" ] && is_installed "$1"; then
		discard "$1"
	# The old module must go before the last step, or DKMS would restore it on removal.
	elif ! { unbuild "$1" && dkms build "$module" -k "$1" && discard "$1" &&
		 dkms install "$module" -k "$1"; }; then
		echo "lockmon: could not build the module for kernel $1." \
			"Run 'lockmon doctor' on that kernel to see why." >&2
		return 1
	fi
	save_checksums "$(built_directory "$1")" "$1"
}

# Prints each kernel that has headers or an old module, and the running one.
kernels()
{
	for directory in /lib/modules/*; do
		kernel=${directory##*/}
		if has_headers "$kernel" || has_old_module "$kernel" || [ "$kernel" = "$(uname -r)" ]; then
			echo "$kernel"
		fi
	done
}

build()
{
	register || return
	# shellcheck disable=SC2046 # one word for each kernel
	[ $# -gt 0 ] || set -- $(kernels)
	status=0
	for kernel; do
		build_for "$kernel" || status=1
		! has_old_module "$kernel" || echo "lockmon: kernel $kernel keeps its old module" >&2
	done
	return $status
}

# A failed build is an error only for the running kernel. In a chroot, where that
# kernel is not installed, one successful build is enough.
add()
{
	build
	needed=$(uname -r)
	[ -d "/lib/modules/$needed" ] || needed=$(kernels)
	status=1
	for kernel in $needed; do
		! is_installed "$kernel" || return 0
		! has_old_module "$kernel" || status=3
	done
	echo "lockmon: version $version of the module is not installed for the running kernel" >&2
	return $status
}

remove()
{
	! is_registered || dkms remove "$module" --all
}

# Captures do not block rmmod, which ends them. The module is in use only while a
# reader is receiving data, which normally takes a moment, so wait for that.
remove_loaded_module()
{
	for _ in 1 2 3 4 5; do
		rmmod lockmon 2>/dev/null && return
		sleep 1
	done
	rmmod lockmon
}

unload()
{
	! is_loaded || remove_loaded_module ||
		die "the module is in use, so it stays loaded. Run 'rmmod lockmon' later, or reboot."
}

# The service is not stopped first, so that it keeps its capture if the old module
# cannot be unloaded. The new tool may be unable to start another on that module.
reload()
{
	is_loaded || return 0
	[ "$(modinfo -F version lockmon 2>/dev/null)" = "$version" ] ||
		die "version $version is not built for the running kernel, so the old module stays loaded." \
		    "The new tool may not work with it. Run 'sudo lockmon doctor' for details."
	remove_loaded_module ||
		die "the old module is in use, probably by a stopped or stuck lockmon command." \
		    "The new tool may not work until the module is reloaded." \
		    "End that command, then run: sudo $0 reload"
	modprobe lockmon ||
		die "the old module was unloaded, but the new one did not load." \
		    "Run 'sudo lockmon doctor' to see why."
	echo "lockmon: reloaded the module, now version $version. This ended any running captures."

	if [ -d /run/systemd/system ] && systemctl --quiet is-active lockmon.service; then
		systemctl daemon-reload
		systemctl restart lockmon.service ||
			die "lockmon.service did not restart. See 'journalctl -u lockmon'."
	fi
}

case ${1:-} in
add)
	add ;;
build)
	shift
	build "$@" ;;
remove)
	remove ;;
discard)
	discard "${2:-}" ;;
unload)
	unload ;;
reload)
	reload ;;
*)
	echo "usage: dkms.sh add | build [KERNEL]... | remove | discard [KERNEL] | unload | reload" >&2
	exit 2 ;;
esac
