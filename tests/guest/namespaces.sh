#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Ids mean what they mean in the reader's pid namespace.
#
# vm-suite: newest

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load
only=(-L "$(at closed)" -Y semaphore)

if [[ ${1:-} != inside ]]; then
	lockmon start --by task,process "${only[@]}"
	lockfix -n outsider miss count=7
	unshare --pid --net --fork --mount-proc bash "$0" inside
	dump --by task
	check "from outside, every task has an id, and not the inner one" '
		counts(.task).insider == 2 and all(.rows[]; .tid > $shell)' --argjson shell $$
	exit
fi

mkfifo cue over
(printf insider >/proc/self/comm; read -r <cue; fix miss count=2; echo >over; read -r <cue) &
insider=$!
lockmon start inner --by process "${only[@]}" -p $insider
echo >cue
read -r <over
fix miss count=100

dump --capture inner --by process
check "-p takes the namespace's id, and the report gives it" '
	counts(.pid) == {($pid): 2}' --arg pid $insider
dump --by task
check "a task outside the namespace has no id" '
	rows(.task == "outsider") | sum(.count) == 7 and all((.tid // 0) == 0)'
check "one inside has its own" '
	rows(.task == "insider") | map(.tid) == [$tid]' --argjson tid $insider
echo >cue
wait
capture "${only[@]}" --by process -- bash -c 'lockfix miss count=3 & echo $! >child; wait'
check "a command is followed, and keeps its id when it is gone" '
	counts(.pid) == {($pid): 3}' --arg pid "$(<child)"
refused '2000' lockmon dump -p 2000 -d 0.1
