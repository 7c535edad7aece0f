#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# What the packages, the installer and the kernel hook ask of DKMS. It runs from
# the module's source under /usr/src, and acts on that version.
#
# dkms.sh add                registers it, and builds for each kernel with headers
# dkms.sh build [KERNEL]...  builds, signs and installs; by default for the same
# dkms.sh remove             undoes both; a loaded module stays loaded
# dkms.sh unload             unloads the module, if nothing is using it

set -u
PATH=$PATH:/usr/sbin:/sbin
version=$(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' "$(dirname "$0")/../dkms.conf")
module=lockmon/$version

is_registered()
{
	[ -d "/var/lib/dkms/$module" ]
}

build_for()
{
	if [ ! -e "/lib/modules/$1/build/Makefile" ]; then
		echo "lockmon: kernel $1 has no headers, so it gets no module" >&2
		return 0
	fi
	# The hook runs for a kernel and for its headers, and DKMS 2 refuses a repeat.
	case $(dkms status "$module" -k "$1") in
	*": installed"*) return 0 ;;
	esac
	dkms install "$module" -k "$1" && return
	echo "lockmon: kernel $1 gets no module; 'lockmon doctor' on it says why" >&2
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

case ${1:-} in
add)
	remove && dkms add "$module" && build ;;
build)
	shift
	build "$@" ;;
remove)
	remove ;;
unload)
	[ ! -d /sys/module/lockmon ] || rmmod lockmon || {
		echo "lockmon: the module is in use; 'rmmod lockmon' later, or a reboot, unloads it" >&2
		exit 1
	} ;;
*)
	echo "usage: dkms.sh add | build [KERNEL]... | remove | unload" >&2
	exit 2 ;;
esac
