#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Manages the module for the packages, the installer and the kernel hook. Run the
# copy in /usr/src/lockmon-VERSION/scripts: it acts on that version.
#
# dkms.sh add                registers the source with DKMS, then does "build"
# dkms.sh build [KERNEL]...  builds, signs and installs the module; by default
#                            for every kernel that has headers
# dkms.sh remove             undoes "add"; a loaded module stays loaded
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

build_for()
{
	if [ ! -e "/lib/modules/$1/build/Makefile" ]; then
		echo "lockmon: skipping kernel $1, because its headers are not installed" >&2
		return 0
	fi
	# The hook runs twice, for a kernel and for its headers, and DKMS 2 fails if
	# the module is already installed.
	case $(dkms status "$module" -k "$1") in
	*": installed"*) return 0 ;;
	esac
	dkms install "$module" -k "$1" && return
	echo "lockmon: could not build the module for kernel $1." \
		"Run 'lockmon doctor' on that kernel to see why." >&2
	return 1
}

build()
{
	if [ $# -eq 0 ]; then
		for headers in /lib/modules/*/build/Makefile; do
			[ ! -e "$headers" ] || set -- "$@" "$(echo "$headers" | cut -d/ -f4)"
		done
		[ -e "/lib/modules/$(uname -r)/build/Makefile" ] || set -- "$@" "$(uname -r)"
	fi
	status=0
	for kernel; do
		build_for "$kernel" || status=1
	done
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
	remove && dkms add "$module" && build ;;
build)
	shift
	build "$@" ;;
remove)
	remove ;;
unload)
	unload ;;
reload)
	reload ;;
*)
	echo "usage: dkms.sh add | build [KERNEL]... | remove | unload | reload" >&2
	exit 2 ;;
esac
