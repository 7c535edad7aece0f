#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Who may ask, and what each kind of host is told.
#
# vm-allow-log: netlink: .*badreq|callbacks suppressed
# vm-suite: newest

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

modprobe lockfix

# says NAME REGEX COMMAND...: a refusal, whose message is kept as NAME.
says()
{
	refused "${@:2}"
	cp refusal "$1.said"
}

says no-module '[Mm]odule' as_nobody "+$PERFMON" lockmon dump -d 0.1

modprobe stranger protocol=2
says unsupported '[Kk]ernel' lockmon dump -d 0.1
rmmod stranger
for protocol in 1 3; do
	modprobe stranger protocol=$protocol
	refused '99\.9-stranger' lockmon dump -d 0.1
	shows "and names the tool's version" "$(lockmon --version | grep -Eom 1 '[0-9]+\.[0-9.]+')" refusal
	shows "and the fix" 'modprobe|rmmod|install|[Uu]pgrade|reload' refusal
	rmmod stranger
done

load
lockmon start -L "$(at closed)"
says no-privilege 'CAP_PERFMON' as_nobody -all lockmon dump -d 0.1
refused 'CAP_PERFMON' as_nobody +net_admin lockmon status
refused 'CAP_PERFMON' as_nobody -all lockmon stop
refused 'CAP_PERFMON' unshare --user --map-root-user --net lockmon dump
holds "the module refuses a user everything" as_nobody -all badreq 1 300 denied
holds "and root in a user namespace" unshare --user --map-root-user --net badreq 2 300 denied

holds "no contention is no error" \
	bash -c 'lockmon dump -Y semaphore -- true &>no-contention.said'
shows "but is said" '[Nn]o (lock )?(waits|contention)' no-contention.said
holds "the four messages differ" test "$(cksum ./*.said | cut -d ' ' -f 1 | sort -u | wc -l)" = 4

for capability in $PERFMON sys_admin; do
	as_nobody "+$capability" lockmon dump --format json -- lockfix miss count=2 >report.json
	check "$capability is enough" 'rows(.caller == "fixture_wants_no_delay") | sum(.count) == 2'
done

refused '262,?144' lockmon start enormous -M 2000000000
holds "the module outlives bad requests" badreq 3 1500
dump
check "and so does a capture" '.count == 4'
