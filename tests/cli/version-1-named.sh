#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Version 0.1.0 saved this snapshot in a guest, from a named capture that had
# overflowed and had a deadlock in progress. Never change or remake it.

# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

SAMPLE=$DATA/version-1-named.json

# in_file JQ: prints straight from the file, without the tool.
in_file()
{
	jq -c "$1" "$SAMPLE"
}

check "the file is as it was saved" prints '1800274404 22182' cksum <"$SAMPLE"
answers "the capture's name" '"fleet"' .origin.capture
answers "every wait, finished or not" \
	"$(in_file '[.rows[] | .wait, .open_wait | values] | transpose[:2] | map(add)')" \
	'[.count, .total_ns]'
answers "every row" "$(in_file '.rows | length')" '.rows | length' --stack-skip 0 \
	--by lock,address,type,stack,task,process,cgroup,cpu,holder,holder-stack
answers "a coarse row keeps its lock and cgroup" '[143,["lockfix_closed","/",143]]' \
	'[.coarse_count, (.rows[] | select(.task == "other") | [.lock, .cgroup, .failed])]' \
	--by lock,cgroup,task
answers "holders, and how long they held the lock" \
	'[["hold60",2,64],["hold30",2,30],["hold10",0,10]]' \
	'.rows | map([.holder, .count, (.hold_avg_ns / 1e6 | floor)])' -L lockfix_mutex --by holder
answers "readers as a holder" '["readers"]' '[.rows[].holder]' -L lockfix_rwsem --by holder
answers "a deadlock, and a task behind it" \
	'[1,["ba","ab",true,false],["ab","ba",true,false],["behind","ab",false,true]]' \
	'[.deadlocks, (.waiters[] | [.task, .holder, .deadlock, .behind_deadlock])]' --waiting
