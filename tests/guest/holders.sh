#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Each holder gets its true share of the time that others waited.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

# The fixture's log gives, for each task, how long others waited while it held
# the lock. From a release until the next holder runs, the lock is nobody's, and
# that time may go to the holder on either side.
truth='
	def overlap($from; $to): ([.got, $to] | min) - ([.asked, $from] | max) | [., 0] | max;
	made.turns as $turns | reduce range($turns | length) as $i ({};
		$turns[$i] as $turn |
		($turns[[$i - 1, 0] | max].dropped | [., $turn.got] | min) as $earliest |
		($turns[$i + 1].got // $turn.dropped) as $latest |
		.[$turn.task].least += ($turns | sum(overlap($turn.got; $turn.dropped))) |
		.[$turn.task].most += ($turns | sum(overlap($earliest; $latest))))'

for kind in mutex rwsem:W rt-mutex; do
	lock=${kind%:W}
	only=(-L "$(at "${lock/-/_}")")

	capture -a "${only[@]}" --by holder -- lockfix convoy "type=$kind" count=4
	check "$kind, in a convoy" "($truth)"' as $truth | (.total_ns * 0.05) as $margin |
		. as $report | ($truth | length == 3) and all($truth | to_entries[];
			. as $each | $report | rows(.holder == $each.key) | sum(.total_ns) |
			between($each.value.least - $margin; $each.value.most + $margin))'

	lockmon start turns "${only[@]}" -p $$ --by holder
	for ms in 10 30 60; do
		fix reset
		fix wait "type=$kind" count=2 us=${ms}000 holder=hold$ms
		made "{hold$ms: .[\"$kind\"]} | tojson"
	done >turns
	dump --capture turns --by holder
	lockmon stop turns
	check "$kind, taking turns, with holders outside the filter" '
		. as $report | all($turns | add | to_entries[]; . as $each | $report |
			rows(.holder == $each.key and .type != "spinlock") | agree($each.value))' \
		--slurpfile turns turns
done

capture -a -L "$(at mutex)" --by holder -- lockfix convoy count=3
check "hold times are known where a hold began and ended in contention" '
	rows(.holder == "hold30")[0] | .hold_max_ns >= 3e7'

capture -L "$(at closed)" --by holder -- lockfix miss count=2
check "time behind nobody known is labelled so" 'counts(.holder) == {"unknown": 2}'
capture -L "$(at spinlock)" -Y spinlock --by holder -- lockfix wait type=spinlock count=2 us=1000 holder=spinner
# A spinlock does not record its owner, so only the release tracepoint can name it. That
# fires for spinlocks only in some configurations.
if grep -q ' __traceiter_contended_release$' /proc/kallsyms &&
	{ has_config PARAVIRT_SPINLOCKS || has_config QUEUED_SPINLOCKS_TRACE_CONTENDED_RELEASE; }; then
	check "a spinlock's holder is known as it lets go" '
		rows(.count > 0) | sum(.count) == 2 and all(.holder == "spinner")'
else
	check "a spinlock's holder is never certain" '
		.count == 2 and all(.rows[]; .holder == "unknown" or .holder_probable)'
fi

lockmon con -b -o -t -L "$(at mutex)" -x , -F contended -k contended -- \
	lockfix wait count=3 us=1000 holder=keeper 2>csv
shows "contention -o -t" '^3, [0-9]+, keeper$' csv
