#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# upgrades.sh installer|debs|rpms [SCENARIO]...
#
# Checks what becomes of the module and the settings when lockmon or a kernel is replaced.
# It runs in the Debian system, with the real DKMS, dpkg and rpm. The kernels are
# stand-ins, whose headers build a stub module at once.

# shellcheck source=tests/fleet/checks.sh
. "$(dirname "$0")/checks.sh"

RUNNING=9.0.0-running
SPARE=8.0.0-spare
{ read -r STUB_OLD; read -r STUB_NEW; } <stub-versions
route=$1
shift

# put_kernel RELEASE LAYOUT: the module that these headers build has LAYOUT as its description.
put_kernel()
{
	local directory=/lib/modules/$1

	mkdir -p "$directory"/{kernel,build/include,build/scripts}
	touch "$directory"/modules.{order,builtin,builtin.modinfo}
	echo "$2" >"$directory/vmlinuz"
	echo "#define LAYOUT \"$2\"" >"$directory/build/include/layout.h"
	cp "/boot/config-$FIRST_KERNEL" "$directory/build/.config"
	cp "/usr/src/linux-headers-$FIRST_KERNEL/scripts/sign-file" "$directory/build/scripts"
	cat >"$directory/build/stub.c" <<-'END'
	#include "include/layout.h"
	const char info[] __attribute__((section(".modinfo"))) =
		"description=" LAYOUT "\0version=" VERSION;
	END
	cat >"$directory/build/Makefile" <<-'END'
	modules: ; /usr/bin/gcc -c -DVERSION=\"$(notdir $(realpath $(M)/..))\" -o $(M)/lockmon.ko stub.c
	clean:
	END
	# DKMS 3.2 takes a kernel that has no module at all for one that was removed.
	gcc -c -DVERSION= -o "$directory/kernel/other.ko" "$directory/build/stub.c"
	depmod "$1"
}

# run_hook add|remove RELEASE: as the kernel's package does.
run_hook()
{
	if [[ $route == rpms ]]; then
		/usr/lib/kernel/install.d/41-dkms-lockmon.install "$@"
	elif [[ $1 == add ]]; then
		/etc/kernel/postinst.d/dkms-lockmon "$2"
	else
		run-parts --regex lockmon "--arg=$2" /etc/kernel/prerm.d
	fi
}

put_lockmon()
{
	case $route in
	installer)
		tar -xf "lockmon-$1.tar.gz" -C /tmp
		"/tmp/lockmon-$1/scripts/install.sh" --no-deps ;;
	debs)
		install_packages "$1" ;;
	rpms)
		rpm --force-debian --nodeps -U --replacepkgs "lockmon-$1"-*.x86_64.rpm \
			"lockmon-dkms-$1"-*.noarch.rpm ;;
	esac
}

remove_lockmon()
{
	case $route in
	installer)	lockmon-uninstall ;;
	debs)		dpkg "${1:---purge}" lockmon lockmon-dkms ;;
	rpms)		rpm --force-debian --nodeps -e lockmon lockmon-dkms ;;
	esac
}

# module_is RELEASE 'VERSION LAYOUT': of the module that modprobe would load.
module_is()
{
	same "module of $1" "$(for field in version description; do
		modinfo -k "$1" -F $field lockmon || true
	done | xargs)" "$2"
}

# is_refused VERSION MESSAGE
is_refused()
{
	! put_lockmon "$1" &>log || die "installing $1 should have failed"
	grep "$2" log
}

upgrade_without_headers()
{
	local version

	rm -r /lib/modules/$RUNNING/build
	for version in $STUB_NEW $STUB_OLD; do
		is_refused "$version" "headers of the running kernel, $RUNNING, are not installed"
		module_is $RUNNING "$STUB_OLD first"
		same tool "$(lockmon)" "$STUB_OLD"
	done
	put_kernel $RUNNING first
	put_lockmon "$STUB_NEW"
	module_is $RUNNING "$STUB_NEW first"
	same "DKMS's versions" "$(ls -d /var/lib/dkms/lockmon/[0-9]*)" "/var/lib/dkms/lockmon/$STUB_NEW"
	same "modules" "$(find /lib/modules -name 'lockmon.ko*' | wc -l)" 1
}

upgrade_that_does_not_build()
{
	echo '#error a broken compiler' >>/lib/modules/$RUNNING/build/stub.c
	case $route in
	installer)
		is_refused "$STUB_NEW" 'error a broken compiler'
		same tool "$(lockmon)" "$STUB_OLD" ;;
	debs)
		is_refused "$STUB_NEW" "kernel $RUNNING keeps its old module" ;;
	rpms)
		# Whether this failure changes rpm's own status depends on rpm's release.
		put_lockmon "$STUB_NEW" &>log || true
		grep 'posttrans(lockmon-dkms.* failed' log ;;
	esac
	module_is $RUNNING "$STUB_OLD first"
	put_kernel $RUNNING first
	put_lockmon "$STUB_NEW"
	module_is $RUNNING "$STUB_NEW first"
}

# Each of these kernels keeps its old module until something else happens to it.
upgrade_with_spare_kernels()
{
	local each

	for each in rebuilt changed removed untouched; do
		put_kernel $SPARE-$each first
		run_hook add $SPARE-$each
		rm -r /lib/modules/$SPARE-$each/build
	done
	put_lockmon "$STUB_NEW"
	module_is $RUNNING "$STUB_NEW first"
	for each in rebuilt changed removed untouched; do
		module_is $SPARE-$each "$STUB_OLD first"
	done

	put_kernel $SPARE-rebuilt first
	run_hook add $SPARE-rebuilt
	module_is $SPARE-rebuilt "$STUB_NEW first"
	echo second >/lib/modules/$SPARE-changed/vmlinuz
	run_hook add $SPARE-changed
	module_is $SPARE-changed ""
	run_hook remove $SPARE-removed
	same "files of the removed kernel" "$(find /lib/modules/$SPARE-removed -name 'lockmon*')" ""
}

kernel_changes()
{
	run_hook add $RUNNING &>log
	same "output for an unchanged kernel" "$(<log)" ""
	put_kernel $RUNNING second
	run_hook add $RUNNING
	module_is $RUNNING "$STUB_OLD second"

	# A stale module goes even if none can be built in its place.
	put_kernel $RUNNING third
	echo '#error a kernel of the future' >>/lib/modules/$RUNNING/build/include/layout.h
	run_hook add $RUNNING
	module_is $RUNNING ""
	put_kernel $RUNNING third
	run_hook add $RUNNING
	module_is $RUNNING "$STUB_OLD third"

	rm -r /lib/modules/$RUNNING/build
	run_hook add $RUNNING
	module_is $RUNNING "$STUB_OLD third"
	echo fourth >/lib/modules/$RUNNING/vmlinuz
	run_hook add $RUNNING
	module_is $RUNNING ""
}

kernel_is_removed_and_put_back()
{
	rm -r /lib/modules/$RUNNING
	put_kernel $RUNNING first
	run_hook add $RUNNING
	module_is $RUNNING "$STUB_OLD first"

	# This is what DKMS's own hook does for a kernel that is being removed.
	dkms remove "lockmon/$STUB_OLD" -k $RUNNING
	run_hook add $RUNNING
	module_is $RUNNING "$STUB_OLD first"
}

settings_are_edited()
{
	local kept=/etc/lockmon.conf

	[[ $route != rpms ]] || kept+=.rpmsave
	echo '# ours' >>/etc/lockmon.conf
	put_lockmon "$STUB_NEW"
	remove_lockmon --remove
	grep -x '# ours' $kept
	put_lockmon "$STUB_NEW"
	grep -x '# ours' $kept
	rm $kept
}

# These are the settings that docs/secure-boot.md gives.
dkms_uses_the_fleet_key()
{
	openssl req -new -x509 -newkey rsa:2048 -nodes -subj '/CN=fleet key/' \
		-keyout /tmp/fleet.key -outform DER -out /tmp/fleet.der
	install /dev/stdin /tmp/sign <<-'END'
	#!/bin/sh
	exec /lib/modules/$1/build/scripts/sign-file sha256 /tmp/fleet.key /tmp/fleet.der "$2"
	END
	if grep -q mok_signing_key /usr/sbin/dkms; then
		printf '%s\n' mok_signing_key=/tmp/fleet.key mok_certificate=/tmp/fleet.der
	else
		echo sign_tool=/tmp/sign
	fi >/etc/dkms/framework.conf
	dkms remove "lockmon/$STUB_OLD" --all
	"/usr/src/lockmon-$STUB_OLD/scripts/dkms.sh" build
	same signer "$(modinfo -k $RUNNING -F signer lockmon)" 'fleet key'
}

# These mounts end with the sandbox.
for directory in /lib/modules /var/lib/dkms /etc/dkms /tmp; do
	mount -t tmpfs tmpfs $directory
done
pretend_to_run $RUNNING

(($#)) || set -- upgrade_without_headers upgrade_that_does_not_build upgrade_with_spare_kernels \
	kernel_changes kernel_is_removed_and_put_back settings_are_edited dkms_uses_the_fleet_key
# The trace must stay out of the output that the scenarios check.
exec {BASH_XTRACEFD}>&2
set -x
for scenario; do
	put_kernel $RUNNING first
	put_lockmon "$STUB_OLD"
	"$scenario"
	remove_lockmon
	nothing_is_left
	rm -r /lib/modules/*
done
