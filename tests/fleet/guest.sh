#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs in the booted Debian system. Each boot runs one function of this file,
# chosen by stage= on the kernel's command line.

# shellcheck source=tests/fleet/checks.sh
. "$(dirname "$0")/checks.sh"

METRICS=/var/lib/prometheus/node-exporter/lockmon.prom

# Waits until the timer has written figures taken after this call.
await_metrics()
{
	local _

	for _ in 1 2; do
		touch stamp
		timeout 300 bash -c "until [[ $METRICS -nt stamp ]]; do sleep 1; done"
	done
}

waits_in_metrics()
{
	awk '/^lockmon_waits_total/ { sum += $NF } END { print sum + 0 }' $METRICS
}

lock_names()
{
	sed -n 's/^lockmon_waits_total{lock="\([^"]*\)".*/\1/p' | sort -u
}

# Contention shows up in the file, under the names that root would see.
metrics_follow_load()
{
	local before=0 names

	[[ ! -f $METRICS ]] || before=$(waits_in_metrics)
	stress-ng --quiet --timeout 3 --pipe 2 --pthread 2 --dentry 4 --temp-path /tmp
	names=$(lockmon dump --format prometheus | lock_names)
	await_metrics
	(($(waits_in_metrics) > before)) || die "no new waits in $METRICS"
	same "names that the unit lacks" "$(comm -13 <(lock_names <$METRICS) - <<<"$names")" ""
	same mode "$(stat -c %a $METRICS)" 644
	same "other files" "$(ls -A "${METRICS%/*}")" "${METRICS##*/}"
	same "failed units" "$(systemctl list-units --failed --no-legend 'lockmon*')" ""
}

first_install()
{
	install_packages "$OLD"
	units_are_off
	[[ ! -e /sys/module/lockmon ]] || die "installing the packages loaded the module"
	systemctl enable lockmon.service lockmon-metrics.timer
}

# stall HOLDER: a task of that name keeps the position lock of /proc/kmsg, and another waits.
stall()
{
	cp /bin/cat "$1"
	exec 3</proc/kmsg
	"./$1" <&3 >/dev/null &
	holder=$!
	sleep 2
	cat <&3 >/dev/null &
	waiter=$!
	exec 3<&-
}

# The host cuts the power when it sees the last line.
stalls_and_loses_power()
{
	local holder waiter

	systemctl is-active lockmon-journal.service lockmon-history.timer
	same "unit's user" "$(stat -c %u "/proc/$(systemctl show -P MainPID lockmon-journal)" | grep -cx 0)" 0
	stall first-keeper
	sleep 1
	kill "$waiter" "$holder"
	wait || true
	touch stamp
	until [[ $(find /var/lib/lockmon -name '1m-*' -newer stamp) ]]; do sleep 1; done
	stall second-keeper
	until journalctl -q LOCKMON_CULPRIT=second-keeper | grep .; do sleep 1; done
	journalctl --sync
	echo 'cut the power'
	sleep infinity
}

explains_both_stalls()
{
	lockmon stalls -v --since 1h
	lockmon stalls --since 1h --format json | jq -e '.stalls | any(.culprit.task == "first-keeper" and
		.lock == "file.f_pos_lock" and .task == "cat" and .duration_ns > 5e8 and (.ongoing | not) and
		.holder_cgroup == "/system.slice/fleet-test.service" and
		(.holder_stack | any(test("syslog|kmsg"))))'
	journalctl -b -1 -t lockmon -o json | jq -se 'any(.LOCKMON_CULPRIT == "second-keeper" and
		.LOCKMON_LOCK == "file.f_pos_lock" and (.LOCKMON_CULPRIT_STACK | test("syslog|kmsg")) and
		(.MESSAGE | test("Culprit: second-keeper")))'
	same "modes" "$(stat -c '%a %U' /var/lib/lockmon{,/*} | sort -u | xargs)" '600 root 700 root'
	! setpriv --reuid nobody lockmon stalls --since 1h 2>refusal || die "anyone can read the history"
	grep 'only root' refusal

	touch stamp
	systemctl restart lockmon
	[[ $(find /var/lib/lockmon -name '1m-*' -newer stamp) ]] || die "stopping saved nothing"
	systemctl is-active lockmon-journal.service lockmon-history.timer
}

runs_new_version()
{
	same "loaded module" "$(</sys/module/lockmon/version)" "$NEW"
	systemctl is-active lockmon.service
	systemctl is-active lockmon-metrics.timer
	metrics_follow_load
}

upgrade()
{
	local path

	echo 1 >/proc/sys/kernel/kptr_restrict
	metrics_follow_load
	lockmon doctor

	lockmon start by-hand
	install_packages "$NEW"
	runs_new_version
	lockmon doctor

	# A reload does not start a service that was stopped.
	systemctl stop lockmon.service
	"/usr/src/lockmon-$NEW/scripts/dkms.sh" reload | grep 'reloaded the module'
	same service "$(systemctl is-active lockmon.service)" inactive

	# In a chroot, it leaves the host's module and captures alone.
	lockmon start by-hand
	mkdir -p jail/host
	for path in /*; do
		ln -s "/host$path" jail
	done
	unshare --mount sh -ec "mount --rbind / jail/host
		chroot jail /usr/src/lockmon-$NEW/scripts/dkms.sh reload"
	lockmon stop by-hand
}

second_kernel()
{
	dpkg -i second/*.deb
	has_module "$(<second-kernel)" "$NEW"
}

purge()
{
	same kernel "$(uname -r)" "$(<second-kernel)"
	metrics_follow_load
	lockmon doctor

	sed -i 's/^METRICS_BY=.*/METRICS_BY=lock,type,cgroup/' /etc/lockmon.conf
	sed -i 's/^METRICS_FILE=.*/& # ours/' /etc/lockmon.conf
	sed -i 's|^CAPTURE_OPTIONS=.*|CAPTURE_OPTIONS="-G system.slice"|' /etc/lockmon.conf
	systemctl restart lockmon
	metrics_follow_load
	grep -m1 'cgroup="/system.slice/fleet-test.service"' $METRICS

	lockmon start by-hand
	dpkg --purge lockmon lockmon-dkms
	same "units" "$(systemctl list-units --all --no-legend 'lockmon*')" ""
	nothing_is_left
}

# The upgrade succeeds, keeps the old module, and prints a command that finishes the job.
upgrade_while_in_use()
{
	# This rmmod fails as the real one does while a reader is stuck.
	install -D /bin/false busy/rmmod
	PATH=$PWD/busy:$PATH install_from_tarball "$NEW" 2>&1 | tee log
	grep '^lockmon: the old module is in use' log
	same "loaded module" "$(</sys/module/lockmon/version)" "$OLD"
	systemctl is-active lockmon.service
	! lockmon doctor >findings || die "doctor accepts a module with another protocol"
	grep "^FAIL  versions .*module $NEW is installed" findings

	sed -n 's/^lockmon: End .* run: sudo //p' log | bash -e
	runs_new_version
}

from_source()
{
	install_from_tarball "$OLD"
	systemctl enable --now lockmon.service lockmon-metrics.timer
	metrics_follow_load
	upgrade_while_in_use
	lockmon-uninstall | grep 'history is still in'
	rm -r /var/lib/lockmon
	nothing_is_left
}

stage=$(sed 's/.* stage=\([a-z_]*\).*/\1/' /proc/cmdline)
trap 'journalctl -b -n 30 --no-pager -u "lockmon*"' EXIT
PS4='+ $SECONDS s: '
set -x
"$stage"
same "kernel warnings" "$(dmesg | grep -E 'WARNING:|BUG:|Oops')" ""
trap - EXIT
echo "stage $stage passed"
