#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A snapshot answers later questions, with no module and no privilege.
#
# vm-suite: newest

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

kinds=(spinlock rwlock:R rwlock:W mutex rwsem:R rwsem:W semaphore rt-mutex pcpu-sem:R)
orders=()
for kind in "${kinds[@]}"; do
	orders+=(wait "type=$kind" count=2 holder=keeper ',')
done
lockmon record -o saved -- taskset -c 1 lockfix -n asker "${orders[@]}" miss count=30 paths=3
holds "the file is private" test "$(stat -c %a saved)" = 600

lockmon record -o- -- bash -c 'echo chatter; lockfix miss count=4' 2>stderr | dump -i-
check "it works through a pipe" 'on("lockfix_closed"; "semaphore") | sum(.count) == 4'
shows "with the command's output on stderr" 'chatter' stderr

rmmod lockmon
chmod 644 saved
as_nobody -all lockmon dump -i saved --format json --by lock,task,cpu,cgroup,caller >report.json
check "every dimension is there" '
	on("lockfix_closed"; "semaphore") | map([.count, .task, .cpu, .cgroup, .caller]) ==
	[[30, "asker", 1, "/", "fixture_wants_no_delay"]]'
holds "reading loads no module" test ! -e /sys/module/lockmon
dump -i saved -L lockfix_mutex -Y "$(type_of mutex)" --by holder
check "so is the holder" 'counts(.holder).keeper == 2'
dump -i saved -S fixture_path_1
check "filters work" '.count == 10'

dump -i saved --by type
whole=$(query '[.count, .total_ns]' -c)
for type in $(query '.rows[].type'); do
	lockmon dump -i saved --format json -Y "$type"
done >parts
jq -s '{rows: .}' parts >report.json
check "the parts by type add up to the whole" '
	.rows | length >= 5 and [sum(.count), sum(.total_ns)] == $whole' --argjson whole "$whole"
