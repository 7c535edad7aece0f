#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How a capture and its command end each other, and what status results.
#
# vm-kernels: 6.12

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
mkfifo ready

# ends STATUS DESCRIPTION: of the last background job, which must also report.
ends()
{
	local status=0

	wait $! || status=$?
	check "$2" '.count == 2 and $got == $wanted' --argjson got $status --argjson wanted "$1"
}

# watch SCRIPT [ARGUMENT]...: returns once SCRIPT, as the command, has made two waits.
watch()
{
	lockmon dump --format json -L lockfix_closed "${@:2}" -- \
		bash -c "$1; echo miss count=2 >/proc/lockfix; echo \$\$ >ready; ${stay:-exec sleep 600}" \
		>report.json 2>notices &
	read -r command <ready
}

watch true
kill -TERM $!
ends 143 "a signal for the tool reaches the command"
holds "which is then gone" test ! -e "/proc/$command"

watch true
kill -KILL "$command"
ends 137 "a command's fatal signal is passed on as a shell would"

stay='while :; do sleep 0.05; done' watch 'trap "exit 5" TERM'
kill -TERM $!
ends 5 "and so is the status with which it answers one"

watch 'trap "" TERM'
kill -TERM $!
ends 143 "a command that ignores the signal does not hold back the report"
shows "and is said to live on" "pid $command.*left running" notices

lockmon start
fix miss count=40
stay='exit 3' watch true --capture default
ends 3 "a named capture shows what it saw while the command ran"

holds "-d ends a command, without an error" lockmon dump -d 0.1 -- sleep 600
holds "a command inherits no blocked signal" \
	lockmon dump -- grep -Eq '^SigBlk:\s0+$' /proc/self/status
ls /proc/self/fd >expected
lockmon dump --output /dev/null -- ls /proc/self/fd >inherited
holds "and no descriptor" cmp expected inherited

status=0
env --ignore-signal=CHLD lockmon dump -- bash -c 'exit 9' >/dev/null || status=$?
holds "the status survives an ignored SIGCHLD" test $status = 9

refused 'no_such_lock' lockmon dump -L no_such_lock -- touch ran
holds "a refused capture does not run its command" test ! -e ran
