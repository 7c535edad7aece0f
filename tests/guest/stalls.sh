#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# With only "lockmon start", stalls are explained after they are over.
#
# vm-timeout: 120

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
lockmon start

stalls()
{
	lockmon stalls --format json "$@" >report.json
}

# stage ORDER: gives the order, and notes the true bounds of its wait in ./truth.
stage()
{
	local began=$EPOCHREALTIME

	fix reset
	lockfix -n victim wait "$@"
	made "{began: $began, ended: $EPOCHREALTIME} + ([.[] | select(.count? > 0)][0])" >>truth
}

# is_explained DESCRIPTION INDEX LOCK HOLDER STATE FUNCTION
is_explained()
{
	local arguments=(--argjson index "$2" --slurpfile truth truth)
	local one='[.stalls[] | select(.task == "victim" and (.lock // "" | test("^lockfix")))][$index]'

	# Frame pointers leave out the caller of a function that is interrupted as it begins or ends.
	[[ $5 != running ]] || has_config UNWINDER_ORC || set -- "${@:1:5}" holder_thread
	check "$1: lock, holder and stack" "$one"' | .lock == $lock and .waiters == 1 and
		(.ongoing | not) and (.stack | any(test("^fixture_wants"))) and .holder == $holder and
		.holder_cgroup == "/" and .holder_state == $state and (.holder_stack | passes($function)) and
		.culprit.task == $holder and .culprit.stack == .holder_stack' "${arguments[@]}" \
		--arg lock "$3" --arg holder "$4" --arg state "$5" --arg function "$6"
	check "$1: times" "$one"' | $truth[$index] as $true | (.started | seconds) as $started |
		(.duration_ns | between($true.least - 5e7; $true.most + 5e7)) and
		(.total_ns | between($true.least - 5e7; $true.most + 5e7)) and
		$started >= $true.began - 0.05 and $started + .duration_ns / 1e9 <= $true.ended + 0.05' \
		"${arguments[@]}"
}

if has_config PREEMPT_RT; then
	stage us=600000 holder=sleeper
	stalls
	is_explained "behind a sleeper" 0 lockfix_mutex sleeper blocked sleep_for
else
	stage us=600000 holder=sleeper
	stage type=rwsem:R us=600000 busy=1 holder=runner
	stage type=rwsem:W readers=1 us=600000 holder=reader
	stage spin_us=600000 holder=runner
	stage type=rwsem:W spin_us=600000 holder=runner
	stage type=spinlock us=600000 holder=runner
	stalls
	is_explained "behind a sleeper" 0 lockfix_mutex sleeper blocked sleep_for
	is_explained "behind a running holder" 1 lockfix_rwsem runner running spin_for
	# Before 4.20 an rwsem does not note its last reader, and this one's stack has no sign of it.
	if is_like_419; then
		check "behind a reader: no task is blamed" '[.stalls[] |
			select(.task == "victim" and .type == "rwsem:W")][0] | [.holder, .culprit] == ["unknown", null]'
	else
		is_explained "behind a reader" 2 lockfix_rwsem reader blocked sleep_for
	fi
	is_explained "spinning for a mutex" 3 lockfix_mutex runner running let_waiter_spin
	is_explained "spinning for an rwsem" 4 lockfix_rwsem runner running let_waiter_spin
	is_explained "spinning for a spinlock" 5 lockfix_spinlock runner running spin_for
fi
lockmon stalls -v -L "$(at mutex)" >table
shows "the table has a line for it" \
	'^20[-0-9]+ [0-9:.]+ UTC +[0-9.]+ m?s +1  lockfix_mutex .*Culprit: sleeper .* in sleep_for' table
shows "and -v has the stacks" '^ +fixture_keeps_lock' table
lacks "a filter chooses among them" rwsem table
lockmon dump >table
shows "dump shows the longest" '^Longest stalls' table
lockmon dump --format prometheus >metrics
shows "they are counted" '^lockmon_stalls_total [1-9]' metrics
shows "the longest is a metric" '^lockmon_longest_recent_wait_seconds (0\.[6-9]|[1-9])' metrics
lockmon record --capture default -o saved.json
holds "a snapshot carries them" diff <(lockmon stalls -qv -Y mutex,rt-mutex -L lockfix_mutex) \
	<(lockmon stalls -qv -Y mutex,rt-mutex -L lockfix_mutex -i saved.json)

lockmon stalls --follow --format json -L "$(at b)" >followed &
follower=$!
stall keeper hold lock=c
stall middle hold lock=b then=c
fix proceed
for _ in {1..20}; do
	lockfix -n victim take lock=b &
	sleep 0.15
done
all_wait()
{
	stalls -L "$(at b)" && [[ $(query '.stalls[0].waiters') == 20 ]]
}
await all_wait
check "a pile-up is one stall, with the culprit behind its holder" '.stalls |
	map([.ongoing, .holder, .culprit.task, (.culprit.stack | passes("park"))]) ==
	[[true, "middle", "keeper", true]]'
await grep -q '"ongoing":true.*"keeper"' followed
await eval 'dmesg | grep "lockmon: victim" >logged'
# The module cannot name a static lock without the kernel's data symbols.
name=$(! has_config KALLSYMS_ALL || echo ' for lockfix_b')
shows "after 10 s, the kernel's log has the culprit" \
	"and 19 more waited 1[0-9] s$name; culprit keeper \\([0-9]+\\) of cgroup / in .*park" logged
stalls -L "$(at b)" --tid "$(query '.stalls[0].culprit.tid')"
check "a filter on tasks finds the culprit's stalls" '.count == 1'
lockmon stalls -d 0.2 >table
shows "a capture that comes late gives no all-clear" '^[0-9]+ tasks are stuck now' table
fix release
await grep -q '"ongoing":false' followed
kill $follower
wait
stalled=0
holds "--follow said only that it began, grew long and ended" test "$(wc -l <followed)" -le 4

lockmon stop
stalls -- lockfix wait us=20000 , sleep us=300000 on=io , sleep us=1200000 on=timer , \
	sleep us=1200000 on=io
check "a blocked wait must be longer, and not by choice" '
	[.stalls[] | select(.type | test("blocked")) | [.type, .lock, .culprit, .duration_ns >= 1.2e9]] ==
	[["blocked:io", null, null, true]]'
stalls --stall 10ms -L "$(at mutex)" -- lockfix wait us=20000 count=5
check "--stall lowers the threshold" '.stalls | map(.waiters) == [1, 1, 1, 1, 1]'
