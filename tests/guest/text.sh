#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Hostile task and cgroup names are inert in every format.
#
# vm-kernels: 6.1 6.12 debug

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

names=($'cut\xe2\x82' $'cut\xe2\x83' $'ff\xff' $'q"\'\\' $'line\nbreak' $'\e[2Jesc'
       'a;b c' '<script>' '=1+1')

lockmon start --by lock,type,task,process,cgroup,stack -L "$(at closed)" -Y semaphore
for name in "${names[@]}"; do
	# A cgroup cannot have a newline in its name.
	group=/sys/fs/cgroup/${name/$'\n'/$'\r'}
	mkdir "$group"
	(echo $BASHPID >"$group/cgroup.procs"; exec lockfix -n "$name" miss)
	rmdir "$group"
done

# inert FILE: valid UTF-8, with no control characters but tabs and line ends.
inert()
{
	[[ -s $1 ]] && ! grep -axv '.*' "$1" && ! LC_ALL=C grep -aP '(?!\r$)[\0-\x08\x0b-\x1f\x7f]' "$1"
}

dump --by task,cgroup
check "names that clean up alike stay apart" '
	[.rows | map(.task), map(.cgroup) | unique | length] == [$n, $n]' --argjson n ${#names[@]}
check "harmless characters come through" '.rows | map(.task) | contains(["<script>", "=1+1"])'

for format in table json csv folded flamegraph; do
	lockmon dump --by task,cgroup,stack --format $format --output $format
	holds "$format is inert" inert $format
	lacks "$format has no broken line" '^break' $format
done
lockmon dump --by lock,type,cgroup --format prometheus --output prometheus
lockmon con --capture default -t 2>threads
lockmon con --capture default --lock-cgroup -x , 2>cgroups
lockmon record --capture default -o snapshot
for file in prometheus threads cgroups snapshot; do
	holds "$file is inert" inert $file
done

holds "folded has a line for each" test "$(wc -l <folded)" = ${#names[@]}
lacks "in which no name makes a frame" 'a;b' folded
lacks "no cell of csv is a formula" '(^|,)"?=' csv
holds "the flame graph has no new element" test "$(grep -c '<script>' flamegraph)" -le 1
holds "prometheus has a series for each, and none twice" test ${#names[@]} = \
	"$(grep '^lockmon_cgroup_waits_total' prometheus | sort -u | wc -l)"
dump -i snapshot --by task
check "a snapshot gives them back" '.rows | length == $n' --argjson n ${#names[@]}
