#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Every command line that version 0.1.0 documented or put in a systemd unit must
# keep working, and print the same JSON keys, CSV headings and metrics. This has
# the ones that need the module, with shorter durations. tests/cli/released.sh
# has the ones that read files. Do not edit a command line to make it pass.
#
# vm-kernels: newest
# vm-packages: tmux libc-bin
# vm-timeout: 240

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/guest/lib-released.sh
. "$GUEST/lib-released.sh"
# shellcheck source=tests/guest/lib-screen.sh
. "$GUEST/lib-screen.sh"

load

# The programs that the documents profile. Each makes three waits for mmap_lock.
mkdir programs
printf '#!/bin/bash\nexec lockfix wait lock=mmap_lock type=rwsem:W count=3 us=1000\n' >resize
chmod +x resize
cp resize resize-fixed
cp resize server
cp resize programs/make
PATH=$PWD/programs:$PATH
mkdir -p /sys/fs/cgroup/system.slice

# runs REGEX ARGUMENT...: lockmon must succeed and print REGEX, on either stream.
# REGEX is a name from the data, or "." for anything, so that wording may change.
runs()
{
	if lockmon "${@:2}" &>output; then
		shows "lockmon ${*:2}" "$1" output
	else
		fail "lockmon ${*:2}: status $?" output
	fi
}

# saved FILE JQ: the snapshot must open, and JQ must be true of its report.
saved()
{
	dump -i "$1"
	check "$1 was saved" "$2"
}

# prints_names LIST json|csv|metrics ARGUMENT...
prints_names()
{
	lockmon "${@:3}" >output
	holds "the names of $1" keeps_names "$1" "$2" output
}

# Runs lockmon with the capabilities that the systemd units give it.
as_service()
{
	as_nobody +perfmon,+syslog lockmon "$@"
}

is_capturing()
{
	[[ $(lockmon status --format json | jq '.captures | length') != 0 ]]
}

waited='rows(.lock == "mmap_lock" and .caller == "fixture_wants_rwsem_w") | sum(.count) == 3'

# Temporary captures.
runs . doctor
holds "lockmon doctor -q" lockmon doctor -q
runs . dump -d 0.1
runs mmap_lock dump -- ./resize
runs mmap_lock dump -E 4 -- ./resize
runs mmap_lock dump -v -- make -j8
runs . dump -a -- true
runs . dump -d 0.1 -p $$
runs . dump -d 0.1 --by lock,holder,holder-stack
runs . dump -d 0.1 -L mmap_lock --by process,holder
runs mmap_lock dump --user-stacks --by lock,user-stack -- ./server
runs mmap_lock dump --by lock,user-stack -- ./server
runs . dump --user-stacks --by lock,stack -p $$ -d 0.1
runs fixture_wants_rwsem_w con -ab -E 10 -Y rwsem -- make -j8
runs . con -ab -E 10 -- make -j8

# The modes that docs/performance.md measured.
for options in '' '-Y rwsem --probe kretprobe' '-L lockfix_mutex' '-L mmap_lock' "-p $$" \
	       '-G system.slice' '--by lock,holder,holder-stack' '--by lock,user-stack' \
	       '--by address -M 64'; do
	# shellcheck disable=SC2086 # several words
	runs . dump -a $options -d 0.1
done
for options in '' -t -l --lock-cgroup '-Y rwsem' '-o -v' '-o -t'; do
	# shellcheck disable=SC2086 # several words
	runs . contention -a $options -- ./resize
done

lockmon contention &>output &
await is_capturing
kill $!
wait $! || fail "lockmon contention: status $?" output
shows "lockmon contention" . output

# Snapshots.
holds "record a command" lockmon record -o before.json -- ./resize
saved before.json "$waited"
holds "record with user stacks" lockmon record --user-stacks -o before.json -- ./resize
saved before.json "$waited"
holds "record another command" lockmon record -o after.json -- ./resize-fixed
runs mmap_lock diff before.json after.json
holds "record make" lockmon record -o locks.json -- make -j8
runs lockfix con -i locks.json -t -Y rwsem
holds "record for a time" lockmon record -d 0.1 -o web1.json
saved web1.json '.duration_ns >= 1e8'
holds "record the host's user stacks" lockmon record --user-stacks -a -d 0.1 -o busy.lockmon
saved busy.lockmon 'has("user_stack_ns")'
# The changelog tells scripts that need addresses to ask for them.
lockmon record --addresses -S fixture_wants_ --output output -- ./resize
holds "the names of a live snapshot" keeps_names live-snapshot json output
prints_names interval json dump -I 10 -S fixture_wants_ --format json -- ./resize
prints_names interval-csv csv dump -I 10 --format csv -- ./resize

# The systemd units, with each example of their settings.
for options in '--min-wait 10us' '-G system.slice'; do
	# shellcheck disable=SC2086 # several words
	holds "lockmon start $options" as_service start $options
	holds "lockmon stop" as_service stop
done
holds "lockmon start" as_service start
./resize
stall keeper hold
stall stuck take
mkdir -m 777 metrics
for by in lock,type lock,type,cgroup; do
	holds "metrics by $by" as_service dump --capture default --by "$by" \
		--format prometheus --output metrics/lockmon.prom
	holds "the names of those" keeps_names "metrics-by-${by##*,}" metrics metrics/lockmon.prom
done

# Readers of the default capture.
runs mmap_lock dump -a
runs fixture_wants_rwsem_w dump -L mmap_lock --by stack
runs stuck dump --waiting
prints_names live-waiting json dump --waiting -L lockfix_mutex --format json
runs default status
runs default status --format table
prints_names status json status --format json
lockmon record -o- >host.snap
saved host.snap "$waited"

open_screen 'lockmon top'
holds "lockmon top" sees lockfix_mutex
press q
holds "it quits" restored 0
close_screens

release
holds "lockmon stop" as_service stop
