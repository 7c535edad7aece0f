#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# diff --threshold must not pass because it compared nothing, or compared unlike things.

# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

# side MUTEX_WAITS SPIN_WAITS [JQ]: a second with so many waits of 1 ms.
side()
{
	jq -n --argjson m "$1" --argjson s "$2" '{
		format: "lockmon-snapshot", version: 1, duration_ns: 1e9,
		dimensions: ["lock", "type", "stack", "user-stack"],
		frames: [{symbol: "ksys_write"}, {symbol: "append_log", user: true}],
		stacks: [[0], [1]],
		rows: [{type: "mutex", lock: "log", stack: 0, user_stack: 1,
			wait: [$m, $m * 1e6, 1e6, 1e6]},
		       {type: "spinlock", lock: "queue", stack: 0, wait: [$s, $s * 1e6, 1e6, 1e6]}] |
		      map(select(.wait[0] > 0))} | '"${3:-.}"
}

# gate ARGUMENT...: the locks compared, the types left out, and the exit status.
gate()
{
	lockmon diff --threshold 10% --format json "$@" 2>/dev/null |
		jq -c '[(.rows | map(.lock) | sort), .uncompared]'
	echo "${PIPESTATUS[0]}"
}

# exits STATUS REGEX ARGUMENT...
exits()
{
	local output status

	output=$(lockmon "${@:3}" 2>&1)
	status=$?
	echo "status $status: $output"
	((status == $1)) && grep -Eq -- "$2" <<<"$output"
}

side 100 100 >before
side 300 100 >worse
check "-S finds a user function, as it does in dump" prints $'[["log"],[]]\n3' \
	gate before worse -S append_log
check "a typo in -S is an error" exits 1 "no stack that matches -S 'apend_log'" \
	diff before worse -S append_log,apend_log --threshold 10%

side 130 0 '.uncovered = ["spinlock"]' >blind
check "a type that one side lacks does not hide the others' growth" \
	prints $'[["log"],["spinlock"]]\n3' gate before blind
side 100 900 '.by_kprobe = ["spinlock"]' >kprobed
check "a type from another source is no regression" prints $'[["log"],["spinlock"]]\n0' \
	gate before kprobed
check "the table names it" grep 'Note: These lock types are left out.*: spinlock\.' \
	<(lockmon diff before kprobed --threshold 10%)
check "without a threshold it is shown, with a warning" prints 2 \
	grep -Ec 'may not be comparable.*spinlock|queue' <(lockmon diff before kprobed)
lockmon record -i before -Y mutex -o mutexes
side 100 0 '.origin.filters = "-G /a -Y mutex -L log"' >old-mutexes
for file in mutexes old-mutexes; do
	check "$file: types that a filter left out are not compared" prints '[0,["log"],11]' \
		jq -c '[.delta_count_per_s, [.rows[].lock], (.uncompared | length)]' \
		<(lockmon diff $file before --threshold 10% --format json)
done
side 100 0 '.origin.filters = "-Y mutex:spin"' >spinning
check "part of a wait is not compared with the whole" exits 1 'nothing to compare' \
	diff spinning mutexes --threshold 10%
side 100 100 '.by_kprobe = ["spinlock", "rwlock:R", "rwlock:W", "mutex", "rwsem:R", "rwsem:W",
	"semaphore", "rt-mutex", "pcpu-sem:R", "pcpu-sem:W"]' >old-kernel
check "with no type in common it is an error" exits 1 'nothing to compare.*mutex' \
	diff before old-kernel --threshold 10%

side 100 100 '.lost.waiters = 3' >lossy
side 100 100 '.lost.waiters = 2' >nearly-whole
check "over 1% lost is an error" exits 1 'after: 3 of 203 waits were lost' \
	diff before lossy --threshold 10%
check "on either side" exits 1 'before: 3 of 203' diff lossy before --threshold 10%
check "less is not, whatever is filtered out" prints $'[["log"],[]]\n0' \
	gate before nearly-whole -L log

for limit in 0,5% 0,5ms 10%,0,5ms 1%,5%; do
	check "--threshold $limit is a usage error" exits 2 'decimals with a point' \
		diff before worse --threshold $limit
done
for limit in 0 0.5% '0% , 5 MS'; do
	check "--threshold $limit is taken" exits 3 'over the threshold' \
		diff before worse --threshold "$limit"
done
