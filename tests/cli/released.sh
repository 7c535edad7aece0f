#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every command line that version 0.1.0 documented must keep working, and print
# the same JSON keys, CSV headings and metrics. This has the ones that read files.
# tests/guest/released.sh has the rest. Do not edit a command line to make it pass.

# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/guest/lib-released.sh
. "$CLI/../guest/lib-released.sh"

# The files that the documents name. Both snapshots have waits for mmap_lock.
for name in before.json web1.json locks.json busy.lockmon db1.snap a; do
	cp "$DATA/version-1.json" "$name"
done
for name in named.json db2.snap db3.snap b; do
	cp "$DATA/version-1-named.json" "$name"
done
# The same waits over ten times as long, so every rate is lower.
jq '.duration_ns *= 10' before.json >after.json

# says STATUS REGEX ARGUMENT...
says()
{
	local status

	lockmon "${@:3}" &>output
	status=$?
	echo "status $status"
	cat output
	((status == $1)) && grep -Eq -- "$2" output
}

# runs REGEX ARGUMENT...: lockmon must succeed and print REGEX, on either stream.
# REGEX is a name from the data, so that the wording around it may change.
runs()
{
	check "lockmon ${*:2}" says 0 "$@"
}

runs mmap_lock dump -i before.json -L mmap_lock --by lock --histogram
runs fixture_wants_ dump -i before.json --by stack -E 1
runs asker dump -i web1.json --by process,holder -L mmap_lock
runs lockfix_a dump -i- -i web1.json <named.json
runs lockfix_a dump -i db1.snap -i db2.snap -i db3.snap
runs asker con -i locks.json -t -Y rwsem
runs '</svg>' dump -i before.json --format flamegraph
runs give_order dump -i busy.lockmon --format flamegraph
check "--output saves a flame graph" \
	lockmon dump -i before.json --format flamegraph --output waits.svg
check "which is whole" grep -q '</svg>' waits.svg
check "record merges files" lockmon record -i a -i b -o both
check "and keeps the waits of both" prints 263 query .count -i both

runs lockfix_ diff before.json after.json
runs lockfix_ diff before.json after.json -E 3
runs lockfix_ diff before.json after.json --threshold 10%
check "a threshold that is passed gives status 3" \
	says 3 lockfix_ diff -q -E 1 --threshold 20%,50ms after.json before.json

runs dump --help
runs dump help
runs '[0-9]+\.[0-9]+' -V
runs '[0-9]+\.[0-9]+' --version
for command in dump record contention top diff start stop status doctor; do
	runs "$command" help "$command"
	runs "$command" "$command" --help
done

# Some keys appear only after losses, estimates or a merge of different hosts.
jq '.origin += {host: "other", kernel: "6.1"} | .undecided_count = 1 | .undecided_ns = 1000 |
	.estimated = true | .lost.waiters = 1' before.json >elsewhere.json
every=lock,address,type,caller,stack,task,process,cgroup,cpu,holder,holder-stack
columns=count,total,share,avg,max,min,p50,p99,failed,waiting,spin,sleep,hold-avg,hold-max

# has_names LIST json|csv|metrics ARGUMENT...
has_names()
{
	lockmon "${@:3}" >output && keeps_names "$1" "$2" output
}

prints_names()
{
	check "the names of $1" has_names "$@"
}

prints_names report json dump -i named.json --format json
prints_names full-report json dump -i before.json -i elsewhere.json -v --histogram \
	--by "$every,user-stack" --format json
prints_names holder-report json dump -i named.json --by holder --format json
prints_names waiting json dump -i named.json --waiting --format json
prints_names diff json diff before.json named.json --format json
prints_names full-diff json diff before.json after.json --by "${every/address,/}" \
	--threshold 10% --format json
prints_names snapshot json record --addresses -i named.json -o-
prints_names merged-snapshot json record --addresses -i before.json -i elsewhere.json -o-
prints_names csv csv dump -i named.json --format csv
prints_names full-csv csv dump -i before.json --by "$every,user-stack" -F "$columns" --format csv
prints_names metrics-by-type metrics dump -i named.json --by lock,type --format prometheus
prints_names metrics-by-cgroup metrics dump -i named.json --by lock,type,cgroup --format prometheus
