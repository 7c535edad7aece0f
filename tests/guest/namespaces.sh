#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Ids mean what they mean in the reader's pid namespace.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
only=(-L lockfix_closed -Y semaphore)

if [[ ${1:-} != inside ]]; then
	lockmon start --by task,process "${only[@]}"
	lockfix -n outsider miss count=7
	unshare --pid --net --fork --mount-proc bash "$0" inside
	dump --by task
	check "from outside, every task has an id, and not the inner one" '
		counts(.task).insider == 2 and all(.rows[]; .tid > $shell)' --argjson shell $$
	exit
fi

mkfifo cue
(read -r <cue; exec lockfix -n insider miss count=2) &
insider=$!
lockmon start inner --by process "${only[@]}" -p $insider
echo >cue
wait
fix miss count=100

dump --capture inner --by process
check "-p takes the namespace's id, and the report gives it" '
	counts(.pid) == {($pid): 2}' --arg pid $insider
dump --by task
check "a task outside the namespace has no id" '
	rows(.task == "outsider") | sum(.count) == 7 and all((.tid // 0) == 0)'
check "one inside has its own, though it has exited" '
	rows(.task == "insider") | map(.tid) == [$tid]' --argjson tid $insider
capture "${only[@]}" -- bash -c 'lockfix miss count=3; lockfix miss'
check "a command is followed" '.count == 4'
refused '2000' lockmon dump -p 2000 -d 0.1
