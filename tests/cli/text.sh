#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A file's names are inert in every format, whoever wrote the file.

# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

jq '"=\u001b[2J\nbreak\u009b\u202e\"\\,;<b>" as $name | .origin.host = $name |
    .frames[3].symbol = $name | .rows[0].lock = $name | .rows[0].cgroup = "/" + $name |
    (.rows[0].task, .rows[0].holder, .rows[0].worst_task, .waiters[0].task)[0] = $name' \
	"$SAMPLE" >hostile

# inert ARGUMENT...: the name is shown, in printable ASCII and on one line.
inert()
{
	lockmon "$@" -i hostile >output 2>&1 && grep -q break output &&
		! LC_ALL=C grep -aP '^break|[^\t\r\x20-\x7e]' output
}

for format in table json csv folded flamegraph; do
	check "$format" inert dump -v --by lock,task,cgroup,stack,holder --format $format
done
check prometheus inert dump --by lock,type,cgroup --format prometheus
check --waiting inert dump --waiting
check record inert record -o-
for view in -v -t -l --lock-cgroup; do
	check "contention $view" inert con $view
done
check "JSON stays valid" prints '"=\\x1b[2J\\x0abreak\\xc2\\x9b\\xe2\\x80\\xae\"\\,;<b>"' \
	query '.rows[0].task' -i hostile --by task
check "in perf's CSV a name makes no field or formula" \
	prints '4000000000, 101, \x3d\x1b[2J\x0abreak\xc2\x9b\xe2\x80\xae\x22\\x2c;<b>' \
	lockmon con -i hostile -qtx, -E 1 -F wait_total
check "saving again escapes nothing twice" prints "$(query '.rows[0].lock' -i hostile)" \
	query '.rows[0].lock' -i <(lockmon record -i hostile -o-)
check "an error message is inert too" refuses '^lockmon: a\\x1b\[2J: No such' dump -i $'a\e[2J'
