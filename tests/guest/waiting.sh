#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Who is stuck now: one waiter, a chain and a deadlock.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

lockmon start -L "$(at a b c)"
dump --waiting
check "nobody waits yet" '.waiters == []'

stall last hold lock=c
last=$!
stall lone take lock=c
lone=$!
before=$(made .now)
dump --waiting
check "a stuck waiter has its task, lock, age and stack" '
	made as $m | $m.waiters[0] as $w | .waiters | length == 1 and (.[0] |
	.task == "lone" and .tid == $tid and .lock == "lockfix_c" and
	(.age_ns | between($before - $w.seen; $m.now - $w.asked)) and
	(.stack | functions[0]) == "fixture_wants_mutex")' \
	--argjson tid $lone --argjson before "$before"
check "and its holder, with state and stack" '
	.waiters[0] | .holder == "last" and .holder_tid == $tid and
	.holder_state == "blocked" and (.age_is_lower_bound | not) and
	(.holder_stack | passes("fixture_parks_holding")) and (.deadlock | not)' --argjson tid $last

stall middle hold lock=b then=c
fix proceed
fix await count=$stalled
stall first take lock=b
dump --waiting
check "a chain of three is followed to its end" '
	.waiters | all(.deadlock | not) and
	(map(select(.task == "first") | .chain | map(.task)) == [["middle", "last"]])'
lockmon dump --waiting >table
lacks "the table calls it no deadlock" '[Dd]eadlock|DEADLOCK' table
release

dump --waiting
check "they are gone when it is over" '.waiters == []'

# An rt-mutex that finds a deadlock never returns, and cannot be killed.
! has_config PREEMPT_RT || exit 0

stall ab hold lock=a then=b
victim=$!
stall ba hold lock=b then=a
fix proceed
fix await count=$stalled
dump --waiting
check "AB-BA is a deadlock" '
	.waiters | map(select(.deadlock) | [.task, .lock, .holder]) | sort ==
	[["ab", "lockfix_b", "ba"], ["ba", "lockfix_a", "ab"]]'
lockmon dump --waiting >table
shows "the table says so" '^DEADLOCK: ' table
kill -KILL $victim
wait 2>/dev/null
