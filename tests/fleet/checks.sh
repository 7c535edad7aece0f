# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Helpers that run inside the Debian system, shared by sandbox.sh, upgrades.sh and guest.sh.

set -euo pipefail
shopt -s inherit_errexit
cd /root/test

# shellcheck disable=SC2034 # for the scripts that source this
OLD=$(<old-version) NEW=$(<new-version)
FIRST_KERNEL=$(<first-kernel)

die()
{
	echo "$*" >&2
	exit 1
}

# same WHAT GOT WANTED
same()
{
	[[ $2 == "$3" ]] || die "$1: got '$2', wanted '$3'"
}

# pretend_to_run RELEASE: "uname -r" prints that until the sandbox ends.
pretend_to_run()
{
	mount -t tmpfs tmpfs /mnt
	cp /usr/bin/uname /mnt
	install /dev/stdin /mnt/pretend <<-EOF
	#!/bin/sh
	[ "\$*" = -r ] || exec /mnt/uname "\$@"
	echo $1
	EOF
	mount --bind /mnt/pretend /usr/bin/uname
}

install_packages()
{
	dpkg -i "lockmon_$1_"*.deb "lockmon-dkms_$1_all.deb"
}

# has_module KERNEL VERSION: built with that kernel's headers, and signed.
has_module()
{
	local info

	info=$(modinfo -k "$1" lockmon)
	grep -x "version: *$2" <<<"$info"
	grep "^vermagic: *$1 " <<<"$info"
	grep '^signer: .*DKMS' <<<"$info"
}

units_are_off()
{
	same "enabled units" "$(find /etc/systemd -name 'lockmon*')" ""
}

nothing_is_left()
{
	same "files" "$(find / -xdev \( -path /root -o -path /var/cache/ccache \) -prune -o \
		-iname '*lockmon*' -print)" ""
	same "module indexes" "$(grep -l lockmon /lib/modules/*/modules.dep)" ""
	[[ ! -e /sys/module/lockmon ]] || die "the module is still loaded"
}

# install_from DIRECTORY VERSION [OPTION]: runs the README's command, then deletes
# the source to show that the installation does not need it.
install_from()
{
	(cd "$1" && scripts/install.sh "${@:3}")
	rm -r "$1"
	same version "$(lockmon --version)" "lockmon $2"
	has_module "$FIRST_KERNEL" "$2"
	test -s /usr/local/share/man/man8/lockmon.8
	test -s /usr/local/share/bash-completion/completions/lockmon
}

# install_from_tarball VERSION
install_from_tarball()
{
	tar -xf "lockmon-$1.tar.gz"
	install_from "lockmon-$1" "$1" --no-deps
}
