#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A snapshot, or a reading of a running capture, must give the answer that a new capture gives.
#
# vm-kernels: 5.10 newest rt arm64
# vm-suite: newest

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

lockmon start -L "$(at mutex)" -Y "$(type_of mutex)"
fix wait count=7
lockmon record -o first
fix wait count=3
lockmon record -o second
lockmon diff first second --format json >report.json
check "diff takes the difference of two readings" '[.before.count, .after.count] == [7, 3]'
dump -i first second
check "a merge of them has each wait once" '.count == 10'
lockmon dump --min-wait 1s >table
shows "a filter on reading is called that" \
	"^From capture 'default' on .* UTC; captured with .*; filtered on reading with --min-wait 1s" table
lockmon stop

lockmon start -L "$(at mutex)" -Y "$(type_of mutex)"
fix wait count=2
lockmon record -o third
lockmon stop
dump -i second third
check "a capture that was started again is another capture" '.count == 12'

# Nine levels of paths push the system call's frames beyond the sixteenth.
deep=(-L "$(at mutex)" -Y "$(type_of mutex)" -- lockfix wait count=2 paths=1000000000)
capture --by stack "${deep[@]}"
check "a stack that was cut short is marked" '
	.count == 2 and all(.rows[]; .stack_truncated and (.stack | passes("ksys_write") | not))'
capture --by stack -S ksys_write,ksys_wirte "${deep[@]}"
check "-S deepens a new capture, and names what it did not find" '
	.count == 2 and all(.rows[]; .stack_truncated | not) and any(.notes[]; test("ksys_wirte"))'

# A pipe comes from kmalloc(), so only the module can tell which cache its lock is in.
mkfifo pipe
exec 4<>pipe
members=(-- lockfix wait lock=mutex fd=4 count=3 ',' wait count=2)
lockmon record -o members "${members[@]}"
cache=$(jq -r 'first(.rows[] | select(.lock == "pipe_inode_info.mutex")).cache' members)
holds "the snapshot has the cache" grep kmalloc <<<"$cache"
for source in "-i members" "${members[*]}"; do
	# shellcheck disable=SC2086 # several words
	dump --by lock -L "&$cache" -Y "$(type_of mutex)" $source
	check "-L &$cache $source" '[.rows[] | [.lock, .count]] == [["pipe_inode_info.mutex", 3]]'
done

capture --by lock -L lockfix_mutex.wait_lock -- lockfix wait inner=1 type=mutex , wait type=mutex
check "-L takes the name of an inner spinlock" '[.rows[].lock] == ["lockfix_mutex.wait_lock"]'
