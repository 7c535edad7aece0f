#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Waits that are interrupted or time out are not shown as successes.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

kinds=(mutex rwsem:R rwsem:W semaphore rt-mutex)
readers=0
! has_config PREEMPT_RT || readers=1
lockmon start --by lock,address,type,task

for kind in "${kinds[@]}"; do
	stall holder hold "type=$kind" "readers=$readers"
	stall "$kind" take "type=$kind"
	kill -KILL $!
	wait $! 2>/dev/null || true
	release
done
lockfix -n impatient miss count=4
lockfix -n patient wait type=semaphore count=3

dump --by lock,task
for kind in "${kinds[@]}"; do
	check "a killed $kind waiter failed" '
		rows(.task == $kind and .type != "spinlock" and (.lock | startswith("lockfix_"))) |
		sum(.count) == 1 and sum(.failed) == 1' --arg kind "$kind"
done
check "time-outs failed" 'on("lockfix_closed"; "semaphore") | sum(.failed) == 4'
check "successes did not" '
	rows(.task == "patient" and .type == "semaphore") | sum(.count) == 3 and sum(.failed) == 0'

lockmon contention --capture default -l -F contended,failed -k failed -x , 2>csv
shows "-F chooses the column" '^4, 4, .* lockfix_closed, ' csv
